// The address says what is shown, and the page shows what the address says.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { crowdEvents, eventName, traceOf } from "./key_traces";
import { hindsight, report, saved, scratchPath, start, startRecorder, WAYS } from "./rig";
import { addressHas, chosenFinding, hasLanes, numberIn, reaches, visit } from "./visit";

const crowd = crowdEvents({
  rounds: 20,
  forgets: (client, round) => (client === round * 4 ? "trail" : undefined),
});
const trace = saved(traceOf(crowd));

test("the address moves during play, and a reload keeps a pan", async () => {
  await visit(await WAYS.served([trace]), async (page) => {
    await chosenFinding(page).waitFor();
    await page.getByRole("button", { name: "Play", exact: true }).click();
    const early = await addressHas(page, "at");
    await addressHas(page, "at", (at) => at > early);
    await page.getByRole("button", { name: "Pause" }).click();

    const cursor = (await page.getByLabel("Cursor").textContent()) ?? "";
    for (let press = 0; press < 20; ++press) await page.keyboard.press("d");
    const ruler = await page.locator(".ruler > text").allTextContents();
    await addressHas(page, "from", (from) => from > parseFloat(ruler[1] ?? "") - 0.11);
    await page.getByRole("button", { name: "Copy link" }).click();
    await page.reload();
    await reaches(page, cursor);
    assert.deepEqual(await page.locator(".ruler > text").allTextContents(), ruler);
    assert.equal(await page.locator("path.needle").count(), 0);
  });
});

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: Back and Forward go through findings, matches and the bugs`, async () => {
    const other = saved(traceOf(crowdEvents({ match: "other", clients: 1 })));
    await visit(await open([trace, other]), async (page) => {
      await page.locator(".bug a").click();
      await hasLanes(page, ["player4", "server"]);
      await page.getByRole("button", { name: /^player8 · / }).click();
      await hasLanes(page, ["player8", "server"]);
      await page.keyboard.press("]");
      const stepped = eventName(crowd, { source: "player8", type: "window_opened", key: 3 });
      await reaches(page, stepped);
      await page.getByRole("button", { name: /^other/ }).click();
      await hasLanes(page, ["player1", "server"]);

      await page.goBack();
      await reaches(page, stepped);
      await page.goBack();
      await chosenFinding(page).getByText("player4 · hero4").waitFor();
      await page.goBack();
      await page.getByRole("heading", { name: "1 distinct bug" }).waitFor();
      await page.goForward();
      await page.goForward();
      await chosenFinding(page).getByText("player8 · hero8").waitFor();
    });
  });

  test(`${way}: a link to an event compares its client, and one to what is not there says so`, async () => {
    const address = `${await open([trace])}#match=crowd`;
    const refusal = eventName(crowd, { type: "activation_refused", client: "player9", key: 7 });
    await visit(`${address}&source=player12&seq=90`, async (page) => {
      await reaches(page, "player12 #90");
      await hasLanes(page, ["player12", "server"]);
      await page.goto(`${address}&source=${refusal.replace(" #", "&seq=")}`);
      await reaches(page, refusal);
      await hasLanes(page, ["player9", "server"]);
      assert.equal(await page.getByRole("alert").count(), 0);

      for (const [rest, words] of [
        ["source=player12&seq=99999", /player12 has no event #99999.*The cursor is at #\d+ instead/],
        ["source=player12&seq=last", /player12 has no event #last/],
        ["source=nobody&seq=3", /no source called nobody/],
        ["finding=0123", /does not h\w+ the finding 0123/],
      ] as const) {
        await page.goto(`${address}&${rest}`);
        await page.getByRole("alert").getByText(words).waitFor();
        assert.equal(await chosenFinding(page).count(), 0);
      }
    });
  });
}

test("a link opens a finding past the first 500, and a rare bug is listed behind a frequent one", async () => {
  const forgets = (client: number, round: number): string => (client === 9 && round > 37 ? "glow" : "trail");
  const flawed = saved(traceOf(crowdEvents({ rounds: 40, forgets })));
  const { findings } = report(["verify", flawed]);
  const { id = "", source, seq, key } = findings[600] ?? {};
  await visit(`${await WAYS.served([flawed])}#match=crowd&finding=${id}`, async (page) => {
    await chosenFinding(page, id).waitFor();
    await reaches(page, `${source} #${seq}`);
    const download = page.waitForEvent("download");
    await page.getByRole("button", { name: "Download shrunk trace" }).click();
    const shrunk = saved(readFileSync(await (await download).path(), "utf8"));
    assert.deepEqual(
      report(["verify", shrunk]).findings.map((each) => [each.source, each.key]),
      [[source, key]],
    );

    await page.getByRole("button", { name: /action glow/ }).click();
    await page
      .getByRole("button", { name: /glow is still running/ })
      .nth(2)
      .waitFor();
  });
});

test("after a restart with other flags, the tab shows what is true now", async () => {
  const first = await start(["view", trace]);
  await visit(first.address, async (page) => {
    await chosenFinding(page).waitFor();
    await page.waitForURL(/finding=/);
    await first.stop();
    await page.getByText("hindsight view is not answering").first().waitFor();
    await start(["view", trace, "--port", new URL(first.address).port, "--disable", "missing-rollback"]);
    await page.getByRole("alert").getByText("does not have the finding").waitFor();
    await page.getByText("No findings").waitFor();
    await page.locator("header .badge", { hasText: "clean" }).waitFor();
    await hasLanes(page, ["player4", "server"]);
  });
});

test("a match that fails to open has its own address, and can be tried again", async () => {
  const other = saved(traceOf(crowdEvents({ match: "other", clients: 1 })));
  await visit(`${await WAYS.served([trace, other])}#match=crowd`, async (page) => {
    await chosenFinding(page).waitFor();
    await page.route(/outline/, (route) => route.abort(), { times: 1 });
    await page.getByRole("button", { name: /^other/ }).click();
    await page.getByText("This match could not be read").waitFor();
    assert.equal(new URL(page.url()).hash, "#match=other");
    await page.getByRole("button", { name: "Try again" }).click();
    await hasLanes(page, ["player1", "server"]);
  });
});

test("a damaged match is counted and listed first, and says why it cannot be read", async () => {
  const log = scratchPath("damaged");
  // Texts that do not compress, so that the middle of the match has blocks of its own.
  const notes = Array.from({ length: 80_000 }, (_, place) => ({
    match: "worn",
    source: "server",
    type: "note",
    text: createHash("sha256").update(`${place}`).digest("hex"),
  }));
  hindsight(["import", saved(traceOf(notes)), "--log", log]);
  const tables = readdirSync(log)
    .filter((name) => name.endsWith(".sst"))
    .map((name) => join(log, name));
  const [largest = ""] = tables.sort((a, b) => statSync(b).size - statSync(a).size);
  const bytes = readFileSync(largest);
  writeFileSync(largest, bytes.fill(0, bytes.length >> 1, (bytes.length >> 1) + 16));
  await visit(await WAYS.served([trace, log]), async (page) => {
    await page.getByText("1 match unreadable").waitFor();
    await page.locator(".matches .row:first-child", { hasText: "worn" }).click();
    await page.getByText(/is damaged.*hindsight salvage/).waitFor();
  });
});

test("a match is not live once it is silent or its server has stopped, and names the client that crashed", async () => {
  const { log, publish } = await startRecorder();
  const events = crowd.filter(({ source, time }) => source !== "player12" || Number(time) < 1);
  const until = (end: number): string => traceOf(events.filter(({ time }) => Number(time) < end));
  publish(until(1));
  await visit(await WAYS.served([log]), async (page) => {
    const live = page.getByRole("button", { name: "Live" });
    await page.getByText("No end was recorded for 17 sources").waitFor();
    publish(until(2));
    await live.waitFor();
    assert.equal(await page.getByText("No end was recorded for 17 sources").count(), 1);
    await live.waitFor({ state: "detached" });

    publish(until(Infinity));
    await page.getByRole("heading", { name: `Events ${events.length.toLocaleString("en")}` }).waitFor();
    assert.equal(await live.count(), 0);
    await page.getByText("No end was recorded for player12:").waitFor();
  });
});

test("an address from the first release keeps its filters", async () => {
  await visit(
    `${await WAYS.served([trace])}#match=crowd&only=player3&type=key_caught_up&source=server&seq=1`,
    async (page) => {
      await page.getByRole("heading", { name: "Events 20 hits" }).waitFor();
      await page.waitForURL(
        (url) => url.hash.includes("search=source%3Aplayer3") && numberIn(url, "seq") === 1,
      );
    },
  );
});
