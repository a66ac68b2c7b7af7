// Takes the picture that the README shows. scripts/screenshot runs it.
import { hindsight, launchBrowser, scratchPath, start } from "./rig";

async function main(path: string): Promise<void> {
  const log = scratchPath("matches");
  for (const bug of [
    ["--matches", "2", "--seed", "2"],
    ["--bug", "forgotten-undo"],
  ])
    hindsight(["simulate", "--log", log, "--clients", "16", "--seconds", "10", ...bug]);
  const served = await start(["view", log]);
  const browser = await launchBrowser();
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    deviceScaleFactor: 1.5,
    colorScheme: "dark",
  });
  await page.goto(served.address);
  await page.locator(".bug", { hasText: "missing-rollback" }).getByRole("link").first().click();
  await page.getByRole("list", { name: "Evidence" }).getByText("refused").waitFor();
  await page.getByLabel("Attribute").selectOption("mana");
  await page.waitForLoadState("networkidle");
  await page.screenshot({ path });
  await browser.close();
  await served.stop();
}

void main(process.argv[3] ?? "debugger.png");
