// The keyboard and the pointer.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { crowdEvents, traceOf } from "./key_traces";
import { saved, WAYS } from "./rig";
import { addressHas, boxOf, chosenFinding, clientMenu, hasLanes, numberIn, reaches, visit } from "./visit";

const trace = saved(traceOf(crowdEvents({ rounds: 30, forgets: () => "trail" })));

async function cursorTime(page: Page): Promise<number> {
  return parseFloat(await page.getByLabel("Cursor").innerText());
}

function cursorPasses(page: Page, time: number): Promise<unknown> {
  return page.waitForFunction(
    (least) => parseFloat(document.querySelector("[aria-label=Cursor]")?.textContent ?? "") > least,
    time,
  );
}

test("shortcuts work after a menu or the checkbox, and Space presses a button", async () => {
  await visit(`${await WAYS.served([trace])}#source=player12&seq=34`, async (page) => {
    await reaches(page, "player12 #34");
    await clientMenu(page).focus();
    await page.keyboard.press("ArrowRight");
    await reaches(page, "player12 #35");
    assert.equal(await clientMenu(page).inputValue(), "player12");
    await page.keyboard.press("ArrowDown");
    await hasLanes(page, ["player13", "server"]);
    await page.keyboard.press(",");
    await hasLanes(page, ["player12", "server"]);

    const checkbox = page.getByLabel("differences only");
    await checkbox.check();
    await page.keyboard.press("ArrowRight");
    await reaches(page, "player12 #36");
    await page.keyboard.press("Space");
    assert.equal(await checkbox.isChecked(), false);

    await page.getByRole("button", { name: "Next event" }).focus();
    await page.keyboard.press("Space");
    await reaches(page, "player12 #37");
    assert.equal(await page.getByRole("button", { name: "Pause" }).count(), 0);
    await page.keyboard.press("k");
    await page.getByRole("button", { name: "Pause" }).waitFor();
  });
});

test("Tab comes to Play first and passes each list in a step, and the arrows move through a list", async () => {
  const others = Array.from({ length: 30 }, (_, place) =>
    crowdEvents({ match: `m${place}`, clients: 1, rounds: 1 }),
  );
  await visit(`${await WAYS.served([trace, saved(traceOf(others.flat()))])}#match=crowd`, async (page) => {
    await chosenFinding(page).waitFor();
    const stops: string[] = [];
    while (!stops.at(-1)?.startsWith("crowd") && stops.length < 60) {
      await page.keyboard.press("Tab");
      stops.push(
        await page.evaluate(
          () => document.activeElement?.ariaLabel ?? document.activeElement?.textContent ?? "",
        ),
      );
    }
    assert.equal(stops.indexOf("Play"), 4, stops.join());
    assert.ok(stops.length < 45, stops.join());
    await page.keyboard.press("ArrowDown");
    await page.keyboard.press("Enter");
    await page.locator("header").getByText("m0").waitFor();
  });
});

test("Play shows that it has the focus", async () => {
  await visit(await WAYS.served([trace]), async (page) => {
    const play = page.getByRole("button", { name: "Play", exact: true });
    await chosenFinding(page).waitFor();
    await page.getByRole("button", { name: "Shortcuts" }).focus();
    await page.keyboard.press("Tab");
    await page.locator(".play:focus-visible").waitFor();
    assert.ok(await play.evaluate((button) => parseFloat(getComputedStyle(button).outlineOffset) > 0));
  });
});

test("a pan during play stays, C brings the cursor to it, and F brings it to the cursor", async () => {
  await visit(`${await WAYS.served([trace])}#from=1&to=2`, async (page) => {
    await reaches(page, /^1\.\d+ s/);
    await page.keyboard.press("Space");
    for (let press = 0; press < 140; ++press) await page.keyboard.press("d");
    await addressHas(page, "from", (from) => from > 21);
    await cursorPasses(page, (await cursorTime(page)) + 0.1);
    await page.keyboard.press("Space");
    assert.equal(await page.locator("path.needle").count(), 0);

    await page.keyboard.press("c");
    await cursorPasses(page, 21);
    const time = await cursorTime(page);
    await addressHas(page, "from", (from) => Math.abs(from + 0.5 - time) < 0.002);
    for (let press = 0; press < 10; ++press) await page.keyboard.press("a");
    await page.locator("path.needle").waitFor({ state: "detached" });
    await page.keyboard.press("f");
    await page.locator("path.needle").waitFor({ state: "attached" });
    assert.equal(await cursorTime(page), time);
  });
});

test("the ruler scrubs, and the lanes and the plot both pan and zoom", async () => {
  await visit(`${await WAYS.served([trace])}#from=10&to=11`, async (page) => {
    await reaches(page, /^10\.\d+ s/);
    const ruler = await boxOf(page.locator(".ruler"));
    await page.mouse.move(ruler.x + 300, ruler.y + 5);
    await page.mouse.down();
    await reaches(page, /^10\.2\d+ s/);
    await page.mouse.move(ruler.right - 40, ruler.y + 60);
    await reaches(page, /^10\.9\d+ s/);
    await page.mouse.up();

    let from = await addressHas(page, "from");
    for (const part of [".lanes", ".canvas"]) {
      const { x, middle } = await boxOf(page.locator(part));
      await page.mouse.move(x + 700, middle);
      await page.mouse.down();
      await page.mouse.move(x + 400, middle);
      await page.mouse.up();
      from = await addressHas(page, "from", (now) => now > from + 0.2);
      const width = numberIn(new URL(page.url()), "to") - from;
      await page.mouse.wheel(0, 300);
      await page.waitForURL((url) => numberIn(url, "to") - numberIn(url, "from") > width * 1.5);
      from = await addressHas(page, "from");
    }
  });
});
