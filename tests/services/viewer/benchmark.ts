// How soon a match of five million events is usable, and how long steps in it take. See docs/debugger.md.
import { existsSync, statSync } from "node:fs";
import type { Page } from "playwright-core";
import { hindsight, launchBrowser, scratchPath, start, type Served } from "./rig";

/** From each key press until the frame after the state panel has changed, in milliseconds. */
function timeSteps(page: Page, key: string, shiftKey: boolean, count: number): Promise<number[]> {
  return page.evaluate(
    async ({ key, shiftKey, count }) => {
      const times = [];
      for (let done = 0; done < count; ++done) {
        const began = performance.now();
        await new Promise((changed) => {
          const observer = new MutationObserver(() => changed(observer.disconnect()));
          observer.observe(document.body, { subtree: true, attributeFilter: ["data-rank"] });
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key, shiftKey, bubbles: true }));
        });
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        times.push(performance.now() - began);
      }
      return times.sort((a, b) => a - b);
    },
    { key, shiftKey, count },
  );
}

function report(what: string, began: number): void {
  console.log(`${what}: ${((performance.now() - began) / 1000).toFixed(2)} s`);
}

async function openFirstScreen(page: Page, log: string): Promise<Served> {
  const served = await start(["view", log]);
  await page.goto(served.address);
  await page.waitForFunction(() =>
    [".bar, .tick-row", ".state[data-rank]", ".events tr"].every((part) => document.querySelector(part)),
  );
  return served;
}

/** A browser's first page waits seconds for the browser's own start, whatever it shows. */
async function warmUp(page: Page): Promise<void> {
  const log = scratchPath("short");
  hindsight(["simulate", "--log", log]);
  const began = performance.now();
  const served = await openFirstScreen(page, log);
  report("a new browser's first page, on a match of 20 seconds", began);
  await page.goto("about:blank");
  await served.stop();
}

/** The log is made if it is not there. */
async function main(log: string): Promise<void> {
  if (!existsSync(log)) console.log(hindsight(["simulate", "--log", log, "--seconds", "20600"]).trim());
  const browser = await launchBrowser();
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  await warmUp(page);
  let bytes = 0;
  page.on("response", (response) => (bytes += Number(response.headers()["content-length"] ?? 0)));
  const narrated = page.waitForResponse(/narrated/);

  const began = performance.now();
  const served = await openFirstScreen(page, log);
  report("from the command's start to the timeline, state and events", began);
  console.log(`fetched by then: ${(bytes / 1e6).toFixed(2)} MB`);
  await page.waitForFunction(() => !document.querySelector(".overview")?.textContent?.includes("opening"));
  report("to the whole match", began);
  await page.waitForFunction(() => !document.querySelector(".findings .spinner"));
  report("to the findings", began);
  await narrated;
  report("to their evidence from both sides", began);

  await timeSteps(page, "End", false, 1);
  for (const [unit, key, shifted, count] of [
    ["event", "ArrowLeft", false, 600],
    ["frame", "ArrowLeft", true, 150],
    ["key or rollback", "[", false, 100],
  ] as const) {
    const times = await timeSteps(page, key, shifted, count);
    const at = (share: number): string => (times[Math.floor((count - 1) * share)] ?? 0).toFixed(0);
    console.log(`${count} steps back by ${unit}: median ${at(0.5)} ms, p99 ${at(0.99)} ms, most ${at(1)} ms`);
  }
  const zooming = performance.now();
  await page.getByRole("button", { name: "all", exact: true }).click();
  await page.waitForFunction(() => document.querySelector(".counts"));
  report("zooming out to the whole match", zooming);
  await browser.close();
  await served.stop();

  const writing = performance.now();
  hindsight(["view", log, "-o", scratchPath("match.html")]);
  report(`writing a file of ${(statSync(scratchPath("match.html")).size / 1e6).toFixed(2)} MB`, writing);
}

void main(process.argv[3] ?? scratchPath("log"));
