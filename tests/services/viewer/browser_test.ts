// The debugger as someone would use it, in headless Chromium.
import assert from "node:assert/strict";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";
import type { Browser, Page } from "playwright-core";
import { hindsight, launchBrowser, scratchPath, start, stopAll } from "./rig";
import { peersTrace } from "./tick_traces";

const planted = scratchPath("planted");
let browser: Browser;
let alice: string[] = [];
let rejection = 0;

/** The seq of alice's first event in the planted match that fits, from that seq on. */
function seqOf(event: RegExp, from = 1): number {
  return alice.findIndex((line, place) => place + 1 >= from && event.test(line)) + 1;
}

before(async () => {
  browser = await launchBrowser();
  hindsight(["simulate", "--log", planted, "--bug", "forgotten-undo"]);
  alice = hindsight(["export", planted, "--source", "alice"]).split("\n");
  rejection = seqOf(/"activation_rejected","ability":"dash","key":1,/);
});
after(async () => {
  stopAll();
  await browser.close();
});

const WAYS = {
  served: async (words: string[]) => (await start(["view", ...words])).address,
  "from a file": (words: string[]) => {
    const file = scratchPath(`${performance.now()}.html`);
    hindsight(["view", ...words, "-o", file]);
    return Promise.resolve(pathToFileURL(file).href);
  },
};

/** Fails if the page throws, or asks for anything from elsewhere. */
async function visit(address: string, use: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (!request.url().startsWith(address.split("#")[0] ?? "")) faults.push(request.url());
  });
  await page.goto(address);
  await use(page);
  await page.close();
  assert.deepEqual(faults, []);
}

/** Waits until the cursor is at that event. */
function reaches(page: Page, event: string | RegExp): Promise<void> {
  return page.getByLabel("Cursor").getByText(event).waitFor();
}

/** Waits until the state panel shows these for the client and the server. */
async function shows(page: Page, actor: string, field: string, sides: RegExp[]): Promise<void> {
  const cells = page.locator(`[data-actor="${actor}"] [data-field="${field}"] td`);
  for (const [side, hasText] of sides.entries()) await cells.nth(side).filter({ hasText }).waitFor();
}

async function chooseFirstFinding(page: Page): Promise<void> {
  await reaches(page, `alice #${rejection} `);
  await page.keyboard.press("Home");
  await reaches(page, " #1 ");
  await page.getByRole("button", { name: /missing-rollback alice.*key 1 was/ }).click();
  await reaches(page, `alice #${rejection} `);
}

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: stepping back from a finding crosses the rollback`, async () => {
    await visit(await open([planted]), async (page) => {
      await chooseFirstFinding(page);
      await page.locator(".events .evidence", { hasText: "dash was rejected under key 1" }).waitFor();
      await page.locator(".bar.rejected.chosen", { hasText: "1 dash" }).first().waitFor();
      await shows(page, "hero1", "action dash_trail", [/predicted under key 1/, /–/]);
      await shows(page, "hero1", "attribute mana", [/^100$/, /^100$/]);

      const cost = /"handle":\d+/.exec(alice[seqOf(/"effect":"bolt_cost"/) - 1] ?? "")?.[0];
      const refund = seqOf(new RegExp(`"effect_removed",${cost},`));
      for (let seq = rejection; seq >= refund; --seq) await page.keyboard.press("ArrowLeft");
      await reaches(page, `alice #${refund - 1} `);
      await shows(page, "hero1", "attribute mana", [/^92base 100−8 bolt_cost \(predicted\)$/, /^100$/]);
      await page.locator('[data-actor="hero1"] .differs[data-field="attribute mana"]').waitFor();
      await page.keyboard.press("ArrowRight");
      await shows(page, "hero1", "attribute mana", [/^100$/, /^100$/]);

      await page.keyboard.press("Shift+ArrowLeft");
      await reaches(page, /alice #\d+ · frame 1[0-7]$/);
      await shows(page, "hero1", "attribute mana", [/dash_cost \(predicted\)/, /^100$/]);
      await page.keyboard.press("]");
      await reaches(page, `alice #${seqOf(/"window_opened"/, rejection)} `);
      await page.keyboard.press("p");
      await reaches(page, "bob #");
      await page.keyboard.press("p");
      await reaches(page, `alice #${rejection} `);
    });
  });

  test(`${way}: the address restores a view, and the shrunk trace shows the finding`, async () => {
    let shared = "";
    await visit(await open([planted]), async (page) => {
      await chooseFirstFinding(page);
      await page.getByLabel("Search the events").fill("Rolled back DASH_COST");
      await page.getByLabel("Source").selectOption("bob");
      await page
        .locator(".events tr", { hasText: /bob.*rolled back dash_cost/ })
        .first()
        .click();
      await reaches(page, "bob #");
      await page.waitForURL(/source=bob.*only=bob/);
      shared = page.url();
    });
    await visit(shared, async (page) => {
      await reaches(page, `bob #${/seq=(\d+)/.exec(shared)?.[1]} `);
      await page.getByText(/^\d+ hits$/).waitFor();
      const exported = hindsight(["export", planted]).split("\n");
      const costs = exported.filter((line) =>
        /"source":"bob".*"effect":"dash_cost","origin":"predicted"/.test(line),
      );
      assert.equal(await page.locator(".events tr").count(), costs.length);

      const last = page.getByRole("button", { name: /missing-rollback bob/ }).last();
      const key = /key \d\d+/.exec(await last.innerText())?.[0] ?? "a late key";
      await last.click();
      await page.getByLabel("Evidence").getByText(`under ${key}`).first().waitFor();
      const download = page.waitForEvent("download");
      await page.getByRole("button", { name: "Download shrunk trace" }).click();
      const trace = readFileSync(await (await download).path(), "utf8");
      assert.ok(trace.split("\n").length < 50, trace);
      assert.throws(() => hindsight(["verify", "-"], trace), {
        status: 1,
        stdout: new RegExp(`missing-rollback.*${key}`),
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
    await page.locator(".events tbody").getByText("predicted set_block").click();
    await shows(page, "block_a", "attribute state", [/0/]);
    await page.locator(".events tbody").getByText("the world ended").click();
    await reaches(page, "alice #5 ");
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

test("it plays, zooms, pans and explains a key under the pointer", async () => {
  await visit(await WAYS.served([planted]), async (page) => {
    await chooseFirstFinding(page);
    await page.locator(".bar", { hasText: "3 slam" }).first().hover();
    await page.getByRole("tooltip").getByText("alice's key 3 slam").waitFor();
    await page.mouse.down();
    await page.mouse.up();
    await page.getByLabel("Chosen key").getByText("chain of 3").waitFor();

    const spanIn = ({ hash }: URL): number[] =>
      ["from", "to"].map((end) => Number(new URLSearchParams(hash).get(end)));
    await page.waitForURL(/key=alice%3A3/);
    const [from = 0, to = 0] = spanIn(new URL(page.url()));
    await page.mouse.down();
    await page.mouse.move(600, 200);
    await page.mouse.up();
    await page.waitForURL((url) => (spanIn(url)[0] ?? 0) > from);
    await page.mouse.wheel(0, 500);
    await page.waitForURL((url) => spanIn(url).reduce((a, b) => b - a) > (to - from) * 2);

    await page.keyboard.press("Space");
    await reaches(page, /^([1-9]|\d\d)\.\d+ s/);
  });
});

test("an address can name a finding by the id that verify gives", async () => {
  let output = "";
  try {
    hindsight(["verify", planted, "--format", "json"]);
  } catch (failure) {
    output = (failure as { stdout: string }).stdout;
  }
  const { findings } = JSON.parse(output) as { findings: Record<string, string>[] };
  const { match = "", id = "", source, seq } = findings.at(-1) ?? {};
  await visit(`${await WAYS.served([planted])}#${new URLSearchParams({ match, finding: id })}`, (page) =>
    reaches(page, `${source} #${seq} `),
  );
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
    await reaches(page, " #1 ");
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
    await reaches(page, " #1 ");
    await page.keyboard.press("End");
    await shows(page, "hero", "tag t200", [/^not listed$/, /^set$/]);
    await page.getByLabel("differences only").check();
    await page.locator('[data-field="tag t200"]').waitFor({ state: "detached" });
    await shows(page, "hero", "unlisted tag", [/all but the first 100 names/, /–/]);
    assert.deepEqual(await page.locator(".differs th").allTextContents(), ["tag t100"]);
  });
});

test("a long match can be used while it is being read, and the cursor keeps its event", async () => {
  const log = scratchPath("very-long");
  hindsight(["simulate", "--log", log, "--seconds", "1300"]);
  // With a second match, the program reads neither ahead of the page.
  const address = await WAYS.served([log, "tests/data/traces/legal-confirmed.jsonl"]);
  const match = /sim-[\w-]+/.exec(hindsight(["info", log]))?.[0] ?? "";
  await visit(`${address}#match=none`, async (page) => {
    let release = (): void => {};
    const held = new Promise<void>((resolve) => (release = resolve));
    await page.route(/outline\?match=[^&]*$/, (route) => held.then(() => route.continue()));
    await page.getByRole("button", { name: match }).click();
    await page.getByText("This is the opening").waitFor();
    await reaches(page, /frame [1-9]/);
    await page.keyboard.press("Home");
    for (let step = 0; step < 7; ++step) await page.keyboard.press("]");
    await page.getByLabel("Chosen key").getByText("7 ").first().waitFor();
    const [event = ""] = /alice #\d+ /.exec((await page.getByLabel("Cursor").textContent()) ?? "") ?? [];
    release();
    await page.getByRole("heading", { name: /^Events 3\d\d,\d+$/ }).waitFor();
    await page.getByRole("heading", { name: /Findings 0 errors/ }).waitFor();
    await reaches(page, event);
  });
});

test("a file past its size keeps the findings, and says what it left out", async () => {
  const [log, file] = [scratchPath("long"), scratchPath("cut.html")];
  hindsight(["simulate", "--log", log, "--bug", "forgotten-undo", "--seconds", "100"]);
  hindsight(["view", log, "-o", file, "--max-size", "488K"]);
  assert.ok(statSync(file).size < 500_000);
  await visit(pathToFileURL(file).href, async (page) => {
    await page.getByText(/leaves out [\d,]+ events of/).waitFor();
    await shows(page, "hero1", "action dash_trail", [/predicted under key 1/, /–/]);
    await page.getByRole("button", { name: "all", exact: true }).click();
    await page.locator(".counts.rejected").first().waitFor();
    await page.getByLabel("Attribute").selectOption("mana");
    await page.locator('.plot [data-points="1200"]').waitFor();
  });
});

test("it follows a log from empty, and says when the program has gone", async () => {
  const log = scratchPath("live");
  const recorder = await start(["record", "--log", log, "--listen", "tcp://127.0.0.1:*"]);
  const endpoint = /tcp:\S+/.exec(recorder.address)?.[0] ?? "";
  const lines = hindsight(["export", planted]).trim().split("\n");
  const viewer = await start(["view", log]);
  await visit(viewer.address, async (page) => {
    await page.getByText("Waiting for events").waitFor();
    hindsight(
      ["publish", "-", "--to", endpoint],
      lines.filter((line) => /"seq":(\d|[12]\d),/.test(line)).join("\n"),
    );
    await page.getByRole("heading", { name: "Events 87" }).waitFor();
    hindsight(["publish", "-", "--to", endpoint], lines.join("\n"));
    await page.getByRole("heading", { name: `Events ${lines.length.toLocaleString("en")}` }).waitFor();
    await page
      .getByRole("button", { name: /missing-rollback/ })
      .first()
      .waitFor();
    await viewer.stop();
    await page.getByText("hindsight view is not answering").first().waitFor();
  });
});

function saved(trace: string): string {
  const file = scratchPath(`${performance.now()}.jsonl`);
  writeFileSync(file, trace);
  return file;
}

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
      const finding = page.locator(".findings article[aria-current=true]");
      await finding.getByText("Fields: armour").waitFor();
      assert.equal(await page.locator("circle.evidence").count(), 4);
      const notice = await page.getByRole("note").innerText();
      assert.match(notice, /each frame is drawn as 1\/60 s/);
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
      assert.equal(await page.locator("main i, aside i").count(), 0);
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
