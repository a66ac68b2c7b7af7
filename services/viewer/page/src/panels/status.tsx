import type { ComponentChildren } from "preact";
import type { Verdict } from "../data/documents";
import { counted } from "../wording";

interface StatusProps {
  title: string;
  detail?: string;
  busy?: boolean;
  failed?: boolean;
  children?: ComponentChildren;
}

/** Stands in for a view that has nothing to show. */
export function Status({ title, detail, busy, failed, children }: StatusProps) {
  return (
    <div class={failed ? "status error" : "status"} role="status">
      {busy && <div class="spinner" />}
      <strong>{title}</strong>
      {detail && <span>{detail}</span>}
      {children}
    </div>
  );
}

export function Notice({ text, severe }: { text: string; severe?: boolean }) {
  return (
    <div class={`notice ${severe ? "error" : "warning"}`} role={severe ? "alert" : "note"}>
      {text}
    </div>
  );
}

export function VerdictBadge({ of: { verdict, errors, warnings } }: { of: Verdict }) {
  if (!verdict) return <span class="badge">checking…</span>;
  if (errors) return <span class="badge error">{counted(errors, "error")}</span>;
  if (warnings && verdict === "clean")
    return <span class="badge warning">{counted(warnings, "warning")}</span>;
  const tone = { clean: "good", incomplete: "warning", violations: "error", unreadable: "error" }[verdict];
  return (
    <span class={`badge ${tone}`} title={counted(warnings ?? 0, "warning")}>
      {verdict}
    </span>
  );
}
