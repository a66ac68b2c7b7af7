import { useEffect, useRef, useState } from "preact/hooks";
import { flushAddress, navigate } from "../address";
import type { ListedMatch } from "../data/documents";
import { SHORTCUTS } from "../keyboard";
import { VerdictBadge } from "./status";

function toggleTheme(): void {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  root.style.colorScheme = (root.style.colorScheme || system) === "dark" ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}

export function Header({ match, hasOthers }: { match?: ListedMatch; hasOthers: boolean }) {
  const help = useRef<HTMLDialogElement>(null);
  const [copied, setCopied] = useState<string>();
  const copy = (): void => {
    flushAddress();
    navigator.clipboard.writeText(location.href).then(
      () => setCopied("Copied"),
      () => setCopied("Copy it from the address bar"),
    );
    setTimeout(() => setCopied(undefined), 2000);
  };
  useEffect(() => {
    document.title = match ? `${match.name} · Hindsight` : "Hindsight";
  }, [match?.name]);

  return (
    <header>
      <h1>
        <svg viewBox="0 0 16 16" aria-hidden="true">
          <path d="M8 2v12L0 8zm8 0v12L8 8z" />
        </svg>
        Hindsight
      </h1>
      {hasOthers && <button onClick={() => navigate({})}>All bugs</button>}
      <span class="clipped">{match?.name}</span>
      {match && <VerdictBadge of={match} />}
      <span class="spacer" />
      <button onClick={copy}>{copied ?? "Copy link"}</button>
      <button onClick={toggleTheme}>Theme</button>
      <button onClick={() => help.current?.showModal()}>Shortcuts</button>
      <dialog ref={help} onClick={() => help.current?.close()} aria-label="Shortcuts">
        <h2>Shortcuts</h2>
        <dl>
          {SHORTCUTS.map(([keys, meaning]) => (
            <>
              <dt>
                {keys.split(" ").map((key) => (
                  <kbd>{key}</kbd>
                ))}
              </dt>
              <dd>{meaning}</dd>
            </>
          ))}
        </dl>
      </dialog>
    </header>
  );
}
