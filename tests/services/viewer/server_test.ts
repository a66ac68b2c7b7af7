// `hindsight view` as a process, with no browser.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { request } from "node:http";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import type {
  Digest,
  Listing,
  Outline,
  Slice,
  States,
} from "../../../services/viewer/page/src/data/documents";
import { deletedFilesOf, hindsight, scratchPath, start, stopAll, type Served } from "./rig";

const log = scratchPath("long");
let address = "";
let match = "";

function ask(
  path: string,
  options: { method?: string; host?: string } = {},
): Promise<[number | undefined, string]> {
  const { hostname, port, host } = new URL(address);
  return new Promise((resolve, reject) => {
    const headers = { host: options.host ?? host };
    request({ hostname, port, path, headers, method: options.method, agent: false }, (response) => {
      let body = "";
      response.on("data", (piece) => (body += piece)).on("end", () => resolve([response.statusCode, body]));
    })
      .on("error", reject)
      .end();
  });
}

async function read<T>(name: string, query = ""): Promise<T> {
  const [status, body] = await ask(`/page/${name}?match=${match}&${query}`);
  assert.equal(status, 200, body);
  return JSON.parse(body) as T;
}

before(async () => {
  // Long enough that each source has checkpoints.
  hindsight([
    "simulate",
    "--log",
    log,
    "--seconds",
    "300",
    "--network",
    "hostile",
    "--disconnect-every",
    "0",
  ]);
  ({ address } = await start(["view", log]));
  match = (await read<{ matches: { name: string }[] }>("matches")).matches[0]?.name ?? "";
});
after(stopAll);

test("it listens on loopback, and refuses a foreign Host", async () => {
  assert.match(address, /^http:\/\/127\.0\.0\.1:\d+\/$/);
  assert.equal((await ask("/", { host: "localhost:9" }))[0], 200);
  for (const host of ["example.test", "localhost.example.test", "127.0.0.1.example.test:80", "127.0.0.12"]) {
    assert.equal((await ask("/page/matches", { host }))[0], 403, host);
  }
});

test("it only reads, and serves no file", async () => {
  assert.equal((await ask("/page/matches", { method: "POST" }))[0], 405);
  for (const path of ["/CMakeLists.txt", "/../CMakeLists.txt", `${log}/CURRENT`, "/page/files"]) {
    assert.equal((await ask(path))[0], 404, path);
  }
});

test("a bad request is told what is wrong with it", async () => {
  assert.deepEqual(await ask("/page/outline?match=none"), [404, 'there is no match "none"\n']);
  assert.equal((await ask(`/page/outline?match=${match}&edition=99`))[0], 410);
  assert.equal((await ask(`/page/search?match=${match}&slice=0&key=32768`))[0], 400);
  assert.equal((await ask(`/page/shrunk?match=${match}&id=none`))[0], 404);
  for (const slice of ["", "-1", "x", "99999", "99999999999999999999999"]) {
    const [status, body] = await ask(`/page/events?match=${match}&slice=${slice}`);
    assert.equal(status, 400);
    assert.match(body, /^slice must be/);
  }
});

test("the slices hold every event once, in order of time and of each source's seq", async () => {
  const outline = await read<Outline>("outline");
  const seqs = outline.sources.map(() => 0);
  let [rank, time] = [0, 0];
  for (const slice of outline.sliceTimes.keys()) {
    const { events, messages } = await read<Slice>("events", `slice=${slice}`);
    for (const event of events.sort((a, b) => a.rank - b.rank)) {
      assert.equal(event.rank, rank++);
      assert.equal(event.seq, (seqs[event.source] ?? 0) + 1);
      assert.ok(event.time >= time);
      [seqs[event.source], time] = [event.seq, event.time];
    }
    for (const { sent, received } of messages) assert.ok(sent.time <= received.time);
  }
  assert.equal(rank, outline.events);
});

test("state read out of order is what the state command rebuilds", async () => {
  interface Rebuilt {
    pending_keys: number[];
    actors: Record<string, { attributes: Record<string, { current: number }>; tags: string[] }>;
  }
  const { sources, sliceTimes } = await read<Outline>("outline");
  for (const slice of [sliceTimes.length - 2, 3, sliceTimes.length - 9]) {
    const { changes, lines } = await read<States>("states", `slice=${slice}`);
    const { events } = await read<Slice>("events", `slice=${slice}`);
    for (const { source, seq, rank } of events.filter((_, place) => place % 130 === 70)) {
      const flags = [
        "--source",
        sources[source]?.name ?? "",
        "--at",
        `${seq}`,
        "--format",
        "json",
        "--no-cache",
      ];
      const rebuilt = JSON.parse(hindsight(["state", log, ...flags])) as Rebuilt;
      const past = changes.filter((change) => change.source === source && change.rank <= rank);
      assert.deepEqual(
        past.findLast((change) => "newest" in change)?.newest ?? [],
        rebuilt.pending_keys.slice(-12),
      );
      for (const [actor, { attributes, tags }] of Object.entries(rebuilt.actors)) {
        const latest = past
          .filter((change) => "actor" in change)
          .findLast((change) => change.actor === actor);
        const shown = latest?.lines.flatMap((line) => lines[line] ?? []) ?? [];
        assert.deepEqual(
          shown.filter(({ kind }) => kind === "tag").map(({ name }) => name),
          tags,
        );
        for (const [name, { current }] of Object.entries(attributes)) {
          const value = Number(shown.find((line) => line.kind === "attribute" && line.name === name)?.value);
          assert.ok(Math.abs(value - current) < 0.01, `${actor} ${name} is ${value}, not ${current}`);
        }
      }
    }
  }
});

test("a digest counts every key, and loses neither extreme of an attribute", async () => {
  const { duration, sliceTimes, sources, actors } = await read<Outline>("outline");
  const own = actors.find(({ owners }) => owners.includes(sources[0]?.name ?? ""));
  const [plotted, attribute] = [own?.name, own?.attributes[0]];
  const rejected = new Set<number>();
  const values: number[] = [];
  for (const slice of sliceTimes.keys()) {
    const { events, keys } = await read<Slice>("events", `slice=${slice}`);
    for (const { source, id, outcome } of keys)
      if (source === 0 && /rejected|dropped/.test(outcome)) rejected.add(id);
    for (const event of events.filter(({ source, actor }) => source === 0 && actor === plotted))
      values.push(...(event.values ?? []).flatMap(([name, value]) => (name === attribute ? value : [])));
  }
  const query = `from_ms=0&to_ms=${Math.ceil(duration * 1e3)}&actor=${plotted}&attribute=${attribute}`;
  const { keys, series } = await read<Digest>("digest", query);
  assert.ok(rejected.size > 0 && values.length > 0);
  assert.equal(
    keys[0]?.reduce((sum, counts) => sum + counts[2], 0),
    rejected.size,
  );
  const drawn = series.find(({ source }) => source === 0)?.columns.flat() ?? [];
  const ends = (all: number[]): unknown[] => [Math.min(...all), Math.max(...all), all.at(-1)];
  assert.deepEqual(ends(drawn), ends(values));
});

test("an edition that has events which were since pruned is no longer served", async () => {
  const erased = scratchPath("erased");
  const note = (source: string, seq: number) =>
    JSON.stringify({ match: "m", source, seq, type: "note", text: "x" });
  hindsight(["import", "-", "--log", erased], [note("alice", 1), note("bob", 1)].join("\n"));
  const viewer = await start(["view", erased]);
  const outline = (query = "") => fetch(`${viewer.address}page/outline?match=m${query}`);
  const latest = async () => ((await (await outline()).json()) as Outline).edition;
  const first = await latest();

  hindsight(["import", "-", "--log", erased], note("bob", 2));
  while ((await latest()) === first) await setTimeout(50);
  assert.equal((await outline(`&edition=${first}`)).status, 200);
  hindsight(["prune", erased, "--source", "alice"]);
  while ((await outline(`&edition=${first}`)).status !== 410) await setTimeout(50);
});

test("pruned matches leave the list and are let go of, the last one too", async () => {
  const pruned = scratchPath("pruned");
  const notes = ["a", "b"].map((name) =>
    JSON.stringify({ match: name, source: "s", type: "note", text: "x" }),
  );
  hindsight(["import", "-", "--log", pruned], notes.join("\n"));
  const all = await start(["view", pruned]);
  const named = await start(["view", pruned, "--match", "a", "--match", "b"]);
  const listingOnce = async (viewer: Served, names: string): Promise<Listing> => {
    for (;;) {
      const listing = (await (await fetch(`${viewer.address}page/matches`)).json()) as Listing;
      if (listing.matches.map(({ name }) => name).join() === names) return listing;
      await setTimeout(50);
    }
  };
  assert.ok((await fetch(`${all.address}page/outline?match=b`)).ok);

  hindsight(["prune", pruned, "--match", "a"]);
  assert.match((await listingOnce(named, "b")).problem ?? "", /"a" was pruned/);
  hindsight(["prune", pruned, "--match", "b"]);
  await listingOnce(named, "");
  assert.ok(!(await listingOnce(all, "")).problem);
  while (deletedFilesOf(all).length > 0) await setTimeout(50);
  await listingOnce(await start(["view", pruned]), "");
  assert.throws(() => hindsight(["view", pruned, "--match", "a"]), /was pruned/);
});

test("a port in use and a bad trace are errors, and a signal is a clean stop", async () => {
  assert.throws(
    () => hindsight(["view", log, "--port", new URL(address).port]),
    /cannot listen on 127.0.0.1/,
  );
  writeFileSync(scratchPath("bad.jsonl"), '{"match": 1\n');
  assert.throws(() => hindsight(["view", scratchPath("bad.jsonl")]), /bad.jsonl/);
  assert.equal(await (await start(["view", log])).stop(), 0);
});
