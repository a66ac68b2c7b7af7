// Finding events, matches and bugs.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { crowdEvents, traceOf, type TraceEvent } from "./key_traces";
import { hindsight, report, saved, scratchPath, start, startRecorder, WAYS } from "./rig";
import { boxOf, chosenFinding, hasLanes, visit } from "./visit";

function exported(input: string, flags: string[]): TraceEvent[] {
  const lines = hindsight(["export", input, ...flags])
    .trim()
    .split("\n");
  return lines.map((line) => JSON.parse(line) as TraceEvent);
}

/** Waits until the table lists exactly what `export` gives under those flags. */
async function listsAs(page: Page, input: string, flags: string[]): Promise<void> {
  const wanted = exported(input, flags).map(({ source, seq }) => `${source}#${seq}`);
  await page.waitForFunction((all) => {
    document.querySelector<HTMLElement>(".events .more")?.click();
    const rows = [...document.querySelectorAll<HTMLTableRowElement>(".events tr")];
    const listed = rows.map(({ cells }) => `${cells[1]?.textContent}${cells[2]?.textContent}`);
    return (
      listed.sort().join() === all &&
      /\d hits?$/.test(document.querySelector(".events h2")?.textContent ?? "")
    );
  }, wanted.sort().join());
}

const played = scratchPath("played");
hindsight(["simulate", "--log", played, "--clients", "3", "--seconds", "4"]);

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: each filter finds what export does`, async () => {
    const requests = exported(played, ["--type", "activation_requested"]).filter(({ key }) => key);
    const { source = "", ability, actor } = requests.at(-1) as Record<string, string | undefined>;
    await visit(await open([played]), async (page) => {
      for (const terms of [
        ["key 1"],
        ["key:2", "key:3", `source:${source}`],
        [`ability:${ability}`],
        [`actor:${actor}`, "type:effect_removed", "type:ability_started"],
      ]) {
        await page.getByLabel("Search the events").fill(terms.join(" "));
        await listsAs(
          page,
          played,
          terms.flatMap((term) => `--${term}`.split(/[: ]/)),
        );
      }
      await page.getByLabel("Search the events").fill("source:nobody");
      await page.getByText("No source is named nobody").waitFor();
    });
  });
}

test("a filter can be had by clicking a name, or from the keyboard", async () => {
  const trace = saved(traceOf(crowdEvents({ chain: ["big dash"] })));
  await visit(`${await WAYS.served([trace])}#source=player12&seq=35`, async (page) => {
    const box = page.getByLabel("Search the events");
    assert.ok((await boxOf(box)).width > 300);
    const row = page.locator(".events tr[aria-current=true]", { hasText: "requested big dash under key 1" });
    const flags: string[] = [];
    for (const [flag, value, name = value] of [
      ["--ability", "big dash"],
      ["--source", "player12"],
      ["--key", "1", "key 1"],
      ["--actor", "hero12"],
      ["--type", "activation_requested", "type"],
    ] as const) {
      await row.hover();
      await row.getByText(name, { exact: true }).click();
      flags.push(flag, value);
      await listsAs(page, trace, flags);
    }

    await page.keyboard.press("/");
    await box.fill("");
    await page.locator('#completions [value="actor:hero12"]').waitFor({ state: "attached" });
    await page.keyboard.type("key:1 source:player12 rolled BACK");
    await listsAs(page, trace, ["--key", "1", "--source", "player12", "--type", "effect_removed"]);
  });
});

test("hits stay where they are while a match grows", async () => {
  const { log, publish } = await startRecorder();
  const events = crowdEvents({ rounds: 90 });
  const until = (end: number): string => traceOf(events.filter(({ time }) => Number(time) < end));
  publish(until(61));
  await visit(await WAYS.served([log]), async (page) => {
    await page.getByLabel("Search the events").fill("source:player3 type:effect_removed");
    await page.getByRole("heading", { name: "Events 60 hits" }).waitFor();
    const row = page.locator(".events tr").nth(50);
    await row.scrollIntoViewIfNeeded();
    const before = [await row.innerText(), await row.boundingBox()];
    const removed = await page.locator(".events .scrolls").evaluateHandle((list) => {
      const nodes: Node[] = [];
      const observer = new MutationObserver((changes) =>
        nodes.push(...changes.flatMap((each) => [...each.removedNodes])),
      );
      observer.observe(list, { subtree: true, childList: true });
      return nodes;
    });
    publish(until(91));
    await page.getByRole("heading", { name: "Events 90 hits" }).waitFor();
    assert.deepEqual([await row.innerText(), await row.boundingBox()], before);
    assert.equal(await removed.evaluate((nodes) => nodes.length), 0);
  });
});

test("of 500 matches the incomplete are counted and listed, and a click keeps the filter and the scroll", async () => {
  const events = Array.from({ length: 500 }, (_, place) =>
    crowdEvents({ match: `m${place}`, clients: 1, rounds: 1 }).slice(0, place >= 497 ? -1 : undefined),
  );
  const viewer = await start(["view", saved(traceOf(events.flat()))]);
  await visit(viewer.address, async (page) => {
    const list = page.getByRole("navigation", { name: "Matches" });
    const rows = list.locator(".row");
    await list.getByRole("button", { name: "497 clean" }).waitFor();
    assert.match(await rows.first().innerText(), /m497\s+incomplete/);
    await list.getByRole("button", { name: "300 are not listed" }).click();
    await rows.nth(399).waitFor();
    await list.getByRole("button", { name: /^3 incomplete/ }).click();
    await rows.nth(3).waitFor({ state: "detached" });
    await list.getByRole("button", { name: /^3 incomplete/ }).click();

    await list.getByLabel("Filter the matches").fill("m3");
    for (const name of ["m350", "m352"]) {
      const row = list.getByTitle(name);
      await row.click();
      await page.locator("header", { hasText: name }).waitFor();
      await hasLanes(page, ["player1", "server"]);
      const [box, frame] = [await boxOf(row), await boxOf(list)];
      assert.ok(box.y > frame.y && box.bottom <= frame.bottom, `${name} is in sight`);
    }
    const scrolled = (): Promise<number> => list.locator(".scrolls").evaluate((each) => each.scrollTop);
    const before = await scrolled();
    await list.getByTitle("m351").click();
    await page.locator("header", { hasText: "m351" }).waitFor();
    assert.equal(await scrolled(), before);
    assert.equal(await rows.count(), 111);
  });
});

test("a match that has only warnings is counted and listed apart from the clean ones", async () => {
  const log = scratchPath("warned");
  hindsight(["simulate", "--log", log, "--seconds", "1", "--matches", "6"]);
  hindsight(["simulate", "--log", log, "--seconds", "4", "--seed", "9", "--bug", "blocking-roar"]);
  const warnings = report(["verify", log]).findings.length;
  await visit(await WAYS.served([log]), async (page) => {
    for (const name of ["1 with warnings", "6 clean"])
      await page.getByRole("button", { name, exact: true }).waitFor();
    assert.match(
      await page.locator(".matches .row").first().innerText(),
      new RegExp(`blocking-roar.*\\s${warnings} warning`),
    );
  });
});

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: many matches open on triage's bugs, and a match's findings are grouped alike`, async () => {
    const matches = [3, 2, 4].flatMap((rounds) =>
      crowdEvents({
        match: `m${rounds}`,
        clients: 4,
        rounds,
        forgets: (client, round) => (client > 2 ? "trail" : round === 3 ? "glow" : undefined),
      }),
    );
    const trace = saved(traceOf(matches));
    const { bugs } = report(["triage", trace]);
    assert.equal(bugs.length, 2);
    await visit(await open([trace]), async (page) => {
      await page.locator(".bugs[aria-busy=false]").waitFor();
      for (const [place, { fingerprint, count, matches, example }] of bugs.entries()) {
        const card = page.locator(".bug").nth(place);
        assert.equal(await card.getAttribute("data-fingerprint"), fingerprint);
        await card.getByText(`${count} findings in ${matches} matches`).waitFor();
        assert.equal(await card.getByRole("link").count(), matches);
        await card.getByRole("link").first().click();
        await chosenFinding(page, example.id).waitFor();
        const groups = report(["triage", trace, "--match", example.match]).bugs;
        assert.deepEqual(
          await page.locator(".group > .row .badge").allInnerTexts(),
          groups.map((bug) => `${bug.count}`),
        );
        await page.getByRole("button", { name: "All bugs" }).click();
      }
    });
  });
}
