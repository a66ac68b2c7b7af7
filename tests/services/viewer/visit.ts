// What the tests in Chromium share. A file that imports it gets a browser for its tests.
import assert from "node:assert/strict";
import { after, before } from "node:test";
import type { Browser, Locator, Page } from "playwright-core";
import { launchBrowser, stopAll } from "./rig";

let browser: Browser;

before(async () => {
  browser = await launchBrowser();
});
after(async () => {
  stopAll();
  await browser.close();
});

/** On a small laptop's screen. Fails if the page throws, or asks for anything from elsewhere. */
export async function visit(address: string, use: (page: Page) => Promise<void>): Promise<void> {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const faults: string[] = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => {
    if (!request.url().startsWith(address.split("#")[0] ?? "")) faults.push(request.url());
  });
  try {
    await page.goto(address);
    await use(page);
  } finally {
    await page.close();
  }
  assert.deepEqual(faults, []);
}

/** Waits until the cursor is at that event, such as "alice #12", or its description fits. */
export function reaches(page: Page, event: string | RegExp): Promise<void> {
  const hasText = typeof event === "string" ? new RegExp(`${event}\\b`) : event;
  return page.getByLabel("Cursor").filter({ hasText }).waitFor();
}

/** Waits until the state panel shows these for the client and the server. */
export async function shows(page: Page, actor: string, field: string, sides: RegExp[]): Promise<void> {
  const cells = page.locator(`[data-actor="${actor}"] [data-field="${field}"] td`);
  for (const [side, hasText] of sides.entries()) await cells.nth(side).filter({ hasText }).waitFor();
}

/** Waits until the lanes that are not folded are these, from the top. */
export async function hasLanes(page: Page, names: string[]): Promise<void> {
  await page.waitForFunction(
    (wanted) =>
      [...document.querySelectorAll(".lane-name b")].map((each) => each.textContent).join() === wanted,
    names.join(),
  );
}

export function chosenFinding(page: Page, id?: string): Locator {
  return page.locator(`.findings article[aria-current=true]${id ? `[data-finding="${id}"]` : ""}`);
}

export function clientMenu(page: Page): Locator {
  return page.getByLabel("Client", { exact: true });
}

export function numberIn({ hash }: URL, name: string): number {
  return Number(new URLSearchParams(hash.slice(1)).get(name) ?? NaN);
}

/** Waits until the address has a number of that name which fits, and gives it. */
export async function addressHas(
  page: Page,
  name: string,
  fits = (value: number) => !isNaN(value),
): Promise<number> {
  await page.waitForURL((url) => fits(numberIn(url, name)));
  return numberIn(new URL(page.url()), name);
}

export async function boxOf(locator: Locator) {
  await locator.waitFor();
  const box = await locator.boundingBox();
  assert.ok(box);
  return { ...box, right: box.x + box.width, bottom: box.y + box.height, middle: box.y + box.height / 2 };
}

/** Waits until it is neither scrolled away nor cut off. */
export async function isInSight(locator: Locator): Promise<void> {
  await locator.page().waitForFunction(
    (element) => {
      const { x, width, top, bottom } = element.getBoundingClientRect();
      return [top + 2, bottom - 2].every((y) =>
        element.contains(document.elementFromPoint(x + width / 2, y)),
      );
    },
    await locator.evaluateHandle((element) => element),
  );
}

/** Clicks in the row's seq, which is no filter. */
export function clickRow(page: Page, hasText: string | RegExp): Promise<void> {
  return page
    .locator(".events tr", { hasText })
    .first()
    .getByText(/^#\d+$/)
    .click();
}
