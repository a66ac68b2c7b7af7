// The real program and a real browser. The program's path is the first argument.
import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { chromium, type Browser } from "playwright-core";

export const PROGRAM = process.argv[2] ?? "hindsight";

const scratch = mkdtempSync(join(tmpdir(), "hindsight-"));
const children: ChildProcess[] = [];

export function scratchPath(name: string): string {
  return join(scratch, name);
}

export function hindsight(words: string[], input = ""): string {
  return execFileSync(PROGRAM, words, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

export interface Served {
  address: string;
  pid?: number;
  /** Gives its exit status. */
  stop: () => Promise<unknown>;
}

/** Starts a command that prints its address first. */
export async function start(words: string[]): Promise<Served> {
  const child = spawn(PROGRAM, words, { stdio: ["ignore", "pipe", "ignore"] });
  children.push(child);
  const exited = once(child, "exit").then(([status]: unknown[]) => status);
  const [address] = (await Promise.race([
    once(createInterface(child.stdout), "line"),
    exited.then(() => Promise.reject(new Error(`hindsight ${words.join(" ")} ended early`))),
  ])) as [string];
  return { address, pid: child.pid, stop: () => (child.kill(), exited) };
}

/** The deleted table files that it holds open. It gives none on a system that has no /proc. */
export function deletedFilesOf({ pid }: Served): string[] {
  const folder = `/proc/${pid}/fd`;
  const targetOf = (descriptor: string): string => {
    try {
      return readlinkSync(join(folder, descriptor));
    } catch {
      return ""; // It was closed just now.
    }
  };
  return existsSync(folder)
    ? readdirSync(folder)
        .map(targetOf)
        .filter((path) => path.endsWith(".sst (deleted)"))
    : [];
}

export function launchBrowser(): Promise<Browser> {
  const installed = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));
  const executablePath = process.env.CHROMIUM ?? installed.find(existsSync);
  if (!executablePath) throw new Error("there is no chromium on PATH; install it, or set CHROMIUM");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function stopAll(): void {
  for (const child of children) child.kill("SIGKILL");
}

process.on("exit", () => {
  stopAll();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
