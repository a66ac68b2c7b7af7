// The real program and a real browser. The program's path is the first argument.
import { execFileSync, spawn, spawnSync, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync, readlinkSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pathToFileURL } from "node:url";
import { chromium, type Browser } from "playwright-core";

export const PROGRAM = process.argv[2] ?? "hindsight";

const scratch = mkdtempSync(join(tmpdir(), "hindsight-"));
const children: ChildProcess[] = [];

export function scratchPath(name: string): string {
  return join(scratch, name);
}

let named = 0;

/** Gives the path. */
export function saved(trace: string): string {
  const file = scratchPath(`${++named}.jsonl`);
  writeFileSync(file, trace);
  return file;
}

export function hindsight(words: string[], input = ""): string {
  return execFileSync(PROGRAM, words, { input, encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 28 });
}

interface Finding {
  id: string;
  rule: string;
  match: string;
  source: string;
  seq: number;
  key?: number;
}

interface Report {
  findings: Finding[];
  bugs: { fingerprint: string; count: number; matches: number; example: Finding }[];
}

/** The JSON of `verify` or `triage`, whatever the verdict. Each has one of the two lists. */
export function report(words: string[]): Report {
  const { stdout } = spawnSync(PROGRAM, [...words, "--format", "json"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
  });
  return JSON.parse(stdout) as Report;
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

/** The two ways to open the debugger on those inputs and flags. Each gives its address. */
export const WAYS = {
  served: async (words: string[]) => (await start(["view", ...words])).address,
  "from a file": (words: string[]) => {
    const file = scratchPath(`${++named}.html`);
    hindsight(["view", ...words, "-o", file]);
    return Promise.resolve(pathToFileURL(file).href);
  },
};

/** On a new log. Events that are published again are dropped. */
export async function startRecorder(): Promise<{ log: string; publish: (trace: string) => void }> {
  const log = scratchPath(`${++named}-log`);
  const { address } = await start(["record", "--log", log, "--listen", "tcp://127.0.0.1:*"]);
  const endpoint = /tcp:\S+/.exec(address)?.[0] ?? "";
  return { log, publish: (trace) => void hindsight(["publish", "-", "--to", endpoint], trace) };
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

/** The path that the variable gives, or else the first of those programs on PATH. */
export function installed(variable: string, names: string[]): string {
  const paths = (process.env.PATH ?? "")
    .split(delimiter)
    .flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env[variable] ?? paths.find(existsSync);
  if (!path) throw new Error(`there is no ${names[0]} on PATH; install it, or set ${variable}`);
  return path;
}

export function launchBrowser(): Promise<Browser> {
  const executablePath = installed("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]);
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

export function stopAll(): void {
  for (const child of children) child.kill("SIGKILL");
}

process.on("exit", () => {
  stopAll();
  rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
});
