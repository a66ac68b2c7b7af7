// The debugger as someone would use it, in headless Chromium.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { crowdEvents, eventName, traceOf } from "./key_traces";
import { hindsight, report, saved, scratchPath, start, startRecorder, WAYS } from "./rig";
import { peersTrace } from "./tick_traces";
import { chosenFinding, clickRow, hasLanes, reaches, shows, visit } from "./visit";

const duel = crowdEvents({
  clients: 2,
  chain: ["dash", "slam"],
  forgets: (_, round) => (round < 3 ? "trail" : undefined),
});
const planted = saved(traceOf(duel));
const rejection = (source: string, key: number): string =>
  eventName(duel, { source, key, type: "activation_rejected" });

async function chooseFirstFinding(page: Page): Promise<void> {
  await reaches(page, rejection("player1", 1));
  await page.keyboard.press("Home");
  await reaches(page, " #1");
  await page.getByRole("button", { name: /^player1 · hero1.*key 1 was/ }).click();
  await reaches(page, rejection("player1", 1));
}

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: stepping on from a finding crosses the rollback`, async () => {
    await visit(await open([planted]), async (page) => {
      await chooseFirstFinding(page);
      await hasLanes(page, ["player1", "server", "player2"]);
      await page.locator(".events .evidence", { hasText: "dash was rejected under key 1" }).waitFor();
      await page.locator(".bar.rejected.chosen", { hasText: "1 dash" }).first().waitFor();
      await shows(page, "hero1", "attribute mana", [/^81base/, /^101$/]);

      for (let step = 0; step < 2; ++step) await page.keyboard.press("ArrowRight");
      await reaches(page, eventName(duel, { source: "player1", type: "effect_removed" }));
      await shows(page, "hero1", "attribute mana", [/^91base 101−10 dash_cost \(predicted\)$/, /^101$/]);
      await page.locator('[data-actor="hero1"] .differs[data-field="attribute mana"]').waitFor();
      await page.keyboard.press("ArrowRight");
      await shows(page, "hero1", "attribute mana", [/^101$/, /^101$/]);

      await page.keyboard.press("Shift+ArrowLeft");
      await reaches(page, /player1 #\d+ · frame 101$/);
      await shows(page, "hero1", "attribute mana", [/slam_cost \(predicted\)/, /^101$/]);
      await page.keyboard.press("]");
      await reaches(page, eventName(duel, { source: "player1", type: "window_opened", key: 3 }));
      await page.keyboard.press("p");
      await reaches(page, rejection("player2", 1));
      await page.keyboard.press("p");
      await reaches(page, rejection("player1", 1));
    });
  });

  test(`${way}: the address restores a view, and the shrunk trace shows the finding`, async () => {
    let shared = "";
    const refund = eventName(duel, { source: "player2", type: "effect_removed", handle: 2 });
    await visit(await open([planted]), async (page) => {
      await chooseFirstFinding(page);
      await page.getByLabel("Search the events").fill("Rolled back DASH_COST source:player2");
      await clickRow(page, /player2.*rolled back dash_cost/);
      await reaches(page, refund);
      await page.waitForURL(/source=player2.*search=/);
      shared = page.url();
    });
    await visit(shared, async (page) => {
      await reaches(page, refund);
      await page.getByRole("heading", { name: "Events 3 hits" }).waitFor();
      await page.getByRole("button", { name: /^missing-rollback/ }).click();
      await page.getByRole("button", { name: /^player2 · hero2.*key 3 was/ }).click();
      await page.getByLabel("Evidence").getByText("under key 3").first().waitFor();
      const download = page.waitForEvent("download");
      await page.getByRole("button", { name: "Download shrunk trace" }).click();
      const trace = readFileSync(await (await download).path(), "utf8");
      assert.ok(trace.split("\n").length < 30, trace);
      assert.throws(() => hindsight(["verify", "-"], trace), {
        status: 1,
        stdout: /missing-rollback.*key 3/,
      });
    });
  });

  test(`${way}: names stay text`, async () => {
    const name = "</script><img src=x><b>&amp; #é";
    const trace = readFileSync("tests/data/traces/missing-rollback.jsonl", "utf8")
      .replaceAll('{"source"', '{"match":"m","source"')
      .replace(/"(match|source|client|owner|actor|ability|effect|attribute)": ?"/g, `$&${name}`);
    writeFileSync(scratchPath("names.jsonl"), trace);
    await visit(await open([scratchPath("names.jsonl")]), async (page) => {
      for (const part of ["header", ".findings", ".state", ".events tbody", ".lanes"]) {
        await page.locator(part).getByText(name).first().waitFor();
      }
      assert.equal(await page.locator("img").count(), 0);
    });
  });
}

test("an Unreal log opens at its finding, and says what could not be checked", async () => {
  const logs = ["client-never-answered", "editor-both-sides"].map(
    (name) => `tests/data/unreal-logs/${name}.log`,
  );
  await visit(await WAYS.served(logs), async (page) => {
    await page.getByRole("button", { name: "client-never-answered" }).click();
    await page.getByLabel("Evidence").getByText("requested GA_Grapple under key 2").click();
    await reaches(page, "client #7 · frame 360");
    await page.locator(".bar.pending.chosen", { hasText: "2 GA_Grapple" }).waitFor();
    await page.getByText(/client is partial.*No server was recorded/).waitFor();

    await page.getByRole("button", { name: "editor-both-sides" }).click();
    await page.getByText("No findings").waitFor();
    await page.locator(".bar.confirmed", { hasText: "6 GA_Mine" }).first().waitFor();
    await page.locator(".bar.rejected", { hasText: "7 GA_Blink" }).first().waitFor();
    assert.equal(await page.locator(".lanes .arrow.verdict").count(), 2);
  });
});

test("an ending is marked, voids its keys and takes its actor out of the state", async () => {
  await visit(await WAYS.served(["tests/data/traces/legal-world-change.jsonl"]), async (page) => {
    await page
      .locator(".ending.world", { hasText: "the world ended (world changed)" })
      .waitFor({ state: "attached" });
    await page.locator(".bar.neutral").waitFor();
    await clickRow(page, "predicted set_block");
    await shows(page, "block_a", "attribute state", [/0/]);
    await clickRow(page, "the world ended");
    await reaches(page, "alice #5");
    await page
      .locator('[data-actor="block_a"] td', { hasText: "predicted" })
      .first()
      .waitFor({ state: "detached" });
  });
});

test("it says which checks were skipped", async () => {
  await visit(await WAYS.served(["tests/data/traces/misnamed-client.jsonl"]), async (page) => {
    await page.getByText(/player-1 is never named by a server; not checked: .*verdict-mismatch/).waitFor();
  });
});

test("a key under the pointer is explained, and a click lists its chain and then its events", async () => {
  await visit(await WAYS.served([planted]), async (page) => {
    await chooseFirstFinding(page);
    await page.locator(".bar", { hasText: "2 slam" }).first().locator(".glyph").hover();
    await page.getByRole("tooltip").getByText("player1's key 2 slam").waitFor();
    await page.mouse.down();
    await page.mouse.up();
    await page.getByLabel("Chosen key").getByText("chain of 2").waitFor();
    await page.waitForURL(/key=player1%3A2/);
    await page.getByLabel("Chosen key").getByRole("button", { name: "events" }).click();
    await page.getByRole("heading", { name: /hits$/ }).waitFor();
    assert.equal(
      await page.getByLabel("Search the events").inputValue(),
      "key:2 source:player1 source:server",
    );
  });
});

test("in the example game, an address can name a finding by the id that verify gives", async () => {
  const log = scratchPath("played");
  hindsight(["simulate", "--log", log, "--clients", "16", "--seconds", "3", "--bug", "forgotten-undo"]);
  const {
    match = "",
    id = "",
    source = "",
    seq,
  } = report(["verify", log]).findings.findLast(({ rule }) => rule === "missing-rollback") ?? {};
  await visit(`${await WAYS.served([log])}#${new URLSearchParams({ match, finding: id })}`, async (page) => {
    await reaches(page, `${source} #${seq}`);
    await hasLanes(page, [source, "server"]);
    await page.locator(".state tbody:first-of-type .actor", { hasText: `${source}'s` }).waitFor();
  });
});

test("on a small screen every lane and the cursor's row are in sight", async () => {
  await visit(await WAYS.served([planted]), async (page) => {
    await page.setViewportSize({ width: 1280, height: 720 });
    await chooseFirstFinding(page);
    await page.waitForFunction(() => {
      const bottomOf = (part: string): number =>
        document.querySelector(part)?.getBoundingClientRect().bottom ?? Infinity;
      return (
        bottomOf(".lanes > svg") <= bottomOf(".lanes") &&
        bottomOf(".events [aria-current=true]") < innerHeight
      );
    });
  });
});

test("values that the rules count as the same are not marked as different", async () => {
  const lines = Object.entries({ alice: [100.004, 100.5], server: [100, 100] }).flatMap(([source, bases]) => [
    { source, type: "source_started", role: source === "server" ? "server" : "client" },
    ...bases.map((base, place) => ({
      source,
      type: "attribute_changed",
      actor: "hero",
      attribute: ["mana", "rage"][place],
      base,
    })),
  ]);
  writeFileSync(scratchPath("near.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
  await visit(await WAYS.served([scratchPath("near.jsonl")]), async (page) => {
    await reaches(page, " #1");
    await page.keyboard.press("End");
    await shows(page, "hero", "attribute rage", [/^100.5$/, /^100$/]);
    await shows(page, "hero", "attribute mana", [/^100.004$/, /^100$/]);
    assert.deepEqual(await page.locator(".differs th").allTextContents(), ["rage"]);
  });
});

test("the state says that it leaves names out, and does not take them for differences", async () => {
  const lines = Object.entries({ alice: 100, server: 101 }).flatMap(([source, first]) => [
    { source, type: "source_started", role: source === "server" ? "server" : "client" },
    {
      source,
      type: "tags_changed",
      actor: "hero",
      added: Array.from({ length: 201 - first }, (_, place) => `t${first + place}`),
    },
  ]);
  writeFileSync(scratchPath("crowded.jsonl"), lines.map((line) => JSON.stringify(line)).join("\n"));
  await visit(await WAYS["from a file"]([scratchPath("crowded.jsonl")]), async (page) => {
    await reaches(page, " #1");
    await page.keyboard.press("End");
    await shows(page, "hero", "tag t200", [/^not listed$/, /^set$/]);
    await page.getByLabel("differences only").check();
    await page.locator('[data-field="tag t200"]').waitFor({ state: "detached" });
    await shows(page, "hero", "unlisted tag", [/all but the first 100 names/, /–/]);
    assert.deepEqual(await page.locator(".differs th").allTextContents(), ["tag t100"]);
  });
});

test("a long match can be used while it is being read, and the cursor keeps its event", async () => {
  const events = crowdEvents({ clients: 2, rounds: 15_100 });
  // With a second match, the program reads neither ahead of the page.
  const address = await WAYS.served([saved(traceOf(events)), "tests/data/traces/legal-confirmed.jsonl"]);
  await visit(`${address}#match=none`, async (page) => {
    let release = (): void => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route(/outline\?match=[^&]*$/, (route) => held.then(() => route.continue()));
    await page.getByRole("button", { name: "crowd" }).click();
    await page.getByText("This is the opening").waitFor();
    await reaches(page, /frame [1-9]/);
    await page.keyboard.press("Home");
    for (let step = 0; step < 7; ++step) await page.keyboard.press("]");
    await page.getByLabel("Chosen key").getByText("7 ").first().waitFor();
    release();
    await page.getByRole("heading", { name: `Events ${events.length.toLocaleString("en")}` }).waitFor();
    await page.getByText("No findings").waitFor();
    await reaches(page, eventName(events, { source: "player1", type: "window_opened", key: 7 }));
  });
});

test("a file past its size keeps the findings, and says what it left out", async () => {
  const file = scratchPath("cut.html");
  const events = crowdEvents({
    clients: 2,
    rounds: 2000,
    forgets: (_, round) => (round === 900 ? "trail" : undefined),
  });
  hindsight(["view", saved(traceOf(events)), "-o", file, "--max-size", "488K"]);
  assert.ok(statSync(file).size < 500_000);
  await visit(pathToFileURL(file).href, async (page) => {
    await page.getByText(/leaves out [\d,]+ events of/).waitFor();
    await shows(page, "hero1", "attribute mana", [/dash_cost \(predicted\)/, /^101$/]);
    await page.getByRole("button", { name: "all", exact: true }).click();
    await page.locator(".counts.rejected").first().waitFor();
    await page.getByLabel("Attribute").selectOption("mana");
    await page.locator('.plot [data-points="1200"]').waitFor();
  });
});

test("it follows a log from empty, and says when the program has gone", async () => {
  const { log, publish } = await startRecorder();
  const viewer = await start(["view", log]);
  await visit(viewer.address, async (page) => {
    await page.getByText("Waiting for events").waitFor();
    publish(traceOf(duel.filter(({ seq }) => seq <= 4)));
    await page.getByRole("heading", { name: "Events 12" }).waitFor();
    publish(traceOf(duel));
    await page.getByRole("heading", { name: `Events ${duel.length}` }).waitFor();
    await page.getByRole("button", { name: /missing-rollback/ }).waitFor();
    await viewer.stop();
    await page.getByText("hindsight view is not answering").first().waitFor();
  });
});

/** Waits until the tick's panel marks that field as different, and gives all that it marks. */
async function differingFields(page: Page, field: string): Promise<string[]> {
  await page.locator(`.state.tick .differs[data-field="${field}"]`).waitFor();
  return page
    .locator(".state.tick .differs")
    .evaluateAll((rows) => rows.map((row) => row.getAttribute("data-field") ?? ""));
}

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: peers with no times show each rollback as a step back, and a finding opens at its step`, async () => {
    const timeline = "<i>world</i>";
    await visit(await open([saved(peersTrace({ timeline, faultAt: 25 }))]), async (page) => {
      await page.getByRole("heading", { name: `Tick 25 of ${timeline}` }).waitFor();
      assert.deepEqual(await differingFields(page, "after armour"), ["after armour"]);
      const finding = chosenFinding(page);
      await finding.getByText("Fields: armour").waitFor();
      assert.equal(await page.locator("circle.evidence").count(), 4);
      const notice = await page.getByRole("note").innerText();
      assert.match(notice, /laid out by frame/);
      assert.doesNotMatch(notice, /No server/);

      await page.keyboard.press("Home");
      await page.keyboard.press("]");
      await page
        .locator(".events [aria-current=true]", { hasText: /tick 10 .*rolls back 3 ticks/ })
        .waitFor();
      assert.deepEqual(await differingFields(page, "input"), ["input", "after sum"]);
      assert.deepEqual(await page.locator('[data-field="after sum"] td').allInnerTexts(), [
        "9007199254740993000",
        "9007199254740993001",
      ]);

      await page.getByRole("button", { name: "all", exact: true }).click();
      await page.locator(".tick-text.depth").nth(9).waitFor();
      const marks = await page
        .locator(".tick-text.depth")
        .evaluateAll((all) => all.map((each) => `${each.textContent} at ${each.getAttribute("x")}`));
      assert.match(marks[0] ?? "", /^−3 at/);
      assert.deepEqual(marks.slice(0, 5), marks.slice(5), "the peers roll back side by side");
      assert.equal(await page.locator(".body i").count(), 0);
    });
  });
}

test("zoomed out, a long match of ticks shows how deep its rollbacks went", async () => {
  await visit(await WAYS.served([saved(peersTrace({ ticks: 5000 }))]), async (page) => {
    await page.locator(".tick-row").first().waitFor();
    await page.getByRole("button", { name: "all", exact: true }).click();
    await page.getByText("rollbacks of up to 3 ticks").nth(1).waitFor();
    assert.equal(await page.locator(".tick-row").count(), 0);
  });
});
