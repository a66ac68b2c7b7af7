// The main flow in Debian's Firefox, which Playwright cannot drive.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { launch, type Browser, type Page } from "puppeteer-core";
import { crowdEvents, eventName, traceOf } from "./key_traces";
import { installed, saved, stopAll, WAYS } from "./rig";

let browser: Browser;

before(async () => {
  const executablePath = installed("FIREFOX", ["firefox-esr", "firefox"]);
  browser = await launch({
    browser: "firefox",
    executablePath,
    defaultViewport: { width: 1366, height: 768 },
  });
});
after(async () => {
  stopAll();
  await browser.close();
});

/** Puppeteer's own ways of waiting make a function from text, which the page's policy forbids in Firefox 140. */
async function until(what: string, holds: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + 30_000;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `it never came about that ${what}`);
    await setTimeout(20);
  }
}

/** Waits until the first element that fits the selector has text that fits the pattern. */
function reads(page: Page, selector: string, pattern: string): Promise<void> {
  return until(`${selector} reads ${pattern}`, async () =>
    new RegExp(pattern).test(
      await page.evaluate((part) => document.querySelector(part)?.textContent ?? "", selector),
    ),
  );
}

async function click(page: Page, selector: string): Promise<void> {
  await page.waitForSelector(selector);
  await page.click(selector);
}

function reaches(page: Page, event: string): Promise<void> {
  return reads(page, "[aria-label=Cursor]", `${event}\\b`);
}

const crowd = crowdEvents({
  forgets: (client, round) => (client === 12 && round === 2 ? "trail" : undefined),
});
const inputs = [crowd, crowdEvents({ match: "other", clients: 1 })].map((events) => saved(traceOf(events)));
const ofPlayer12 = (type: string): string => eventName(crowd, { source: "player12", type, key: 2 });

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: from a bug to its rollback, through a filter, and back`, async () => {
    const page = await browser.newPage();
    const faults: unknown[] = [];
    page.on("pageerror", (error) => faults.push(error));
    await page.goto(await open(inputs));
    await click(page, ".bug a");
    await reaches(page, ofPlayer12("activation_rejected"));
    await reads(page, ".lanes", "player12.*server.*15 others");
    await reads(
      page,
      '[data-actor=hero12] [data-field="attribute mana"]',
      "102.*dash_cost \\(predicted\\)112",
    );
    await until("the lanes are drawn", () =>
      page.evaluate(() => {
        const canvas = document.querySelector("canvas");
        return (
          canvas
            ?.getContext("2d")
            ?.getImageData(0, 0, canvas.width, canvas.height)
            .data.some((byte) => byte > 0) ?? false
        );
      }),
    );
    assert.ok(
      await page.$eval(
        ".events [aria-current=true]",
        (row) => row.getBoundingClientRect().bottom < innerHeight,
      ),
    );

    await page.focus("[aria-label=Client]");
    await page.keyboard.press("ArrowRight");
    await reads(page, "[aria-label='Plotted values']", "player12 112 server 112");
    assert.equal(await page.$eval("select[aria-label=Client]", (menu) => menu.value), "player12");
    await click(page, ".bar.chosen .glyph");
    await reaches(page, ofPlayer12("activation_rejected"));

    await page.keyboard.press("/");
    await page.keyboard.type("key:2 source:player12");
    await reads(page, ".events h2", "Events 8 hits");
    await click(page, ".events tr:nth-child(2) td:nth-child(3)");
    await reaches(page, ofPlayer12("activation_requested"));
    const seq = ofPlayer12("activation_requested").split("#")[1];
    await until("the address has the cursor", async () =>
      (await page.evaluate(() => location.hash)).includes(`seq=${seq}&`),
    );
    await page.reload();
    await reaches(page, ofPlayer12("activation_requested"));
    await reads(page, ".events h2", "Events 8 hits");
    await page.evaluate(() => history.back());
    await reads(page, ".bugs h2", "1 distinct bug");
    await page.close();
    assert.deepEqual(faults, []);
  });
}
