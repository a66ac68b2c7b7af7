// The page shows the client, the actor and the key that the user is looking at.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { crowdEvents, eventName, traceOf } from "./key_traces";
import { report, saved, startRecorder, WAYS } from "./rig";
import { addressHas, boxOf, chosenFinding, clientMenu, hasLanes, isInSight, reaches, visit } from "./visit";

const crowd = crowdEvents({ forgets: (client, round) => (client === round * 4 ? "trail" : undefined) });
const rejection = (source: string, key: number): string =>
  eventName(crowd, { source, key, type: "activation_rejected" });

async function plots(page: Page, actor: string, values: string | RegExp): Promise<void> {
  await page.getByLabel("Plotted values").filter({ hasText: values }).waitFor();
  assert.equal(await page.getByLabel("Actor").inputValue(), actor);
}

for (const [way, open] of Object.entries(WAYS)) {
  test(`${way}: of 16 clients, the chosen one is beside the server, with its own actor`, async () => {
    await visit(await open([saved(traceOf(crowd))]), async (page) => {
      await hasLanes(page, ["player4", "server"]);
      await page.getByRole("button", { name: /^player12 · hero12/ }).click();
      await reaches(page, rejection("player12", 3));
      await hasLanes(page, ["player12", "server"]);
      await plots(page, "hero12", "player12 102 server 112 at the cursor");
      assert.ok(
        (await boxOf(page.locator(".lanes > svg"))).bottom <= (await boxOf(page.locator(".lanes"))).bottom,
      );
      assert.ok((await boxOf(page.locator(".events [aria-current=true]"))).bottom <= 768);
      assert.equal(
        await page.locator(".bar", { hasText: "3 dash" }).count(),
        2,
        "the server's lane has one client's",
      );

      await clientMenu(page).selectOption("player7");
      await hasLanes(page, ["player7", "server"]);
      await plots(page, "hero7", "player7 107 server 107");
      await page.locator(".state tbody:first-of-type .actor", { hasText: "hero7 player7's" }).waitFor();
      await page.locator(".state .actor", { hasText: "hero1 player1's" }).waitFor();

      // Lanes are in order of name, so the last is player9's.
      const fold = await boxOf(page.getByText("15 others"));
      await page.mouse.click(fold.right + 300, fold.bottom - 2);
      await hasLanes(page, ["player9", "server"]);
    });
  });
}

test("in a match of ticks, the server's lane has the timeline of the chosen client", async () => {
  const players = Array.from({ length: 16 }, (_, place) => `player${place + 1}`);
  const events = ["server", ...players].flatMap((source) => [
    { source, type: "source_started", role: source === "server" ? "server" : "client" },
    ...[1, 2, 3].flatMap((tick) =>
      (source === "server" ? players : [source]).map((timeline) => ({
        source,
        time: tick / 10,
        type: "tick_simulated",
        timeline,
        tick,
        input: 0,
        before: tick - 1,
        after: tick,
      })),
    ),
  ]);
  await visit(`${await WAYS.served([saved(traceOf(events))])}#client=player9`, async (page) => {
    await hasLanes(page, ["player9", "server"]);
    await page.locator(".tick-row").nth(1).waitFor();
    assert.deepEqual(await page.locator(".tick-text.name").allTextContents(), ["player9", "player9"]);
  });
});

test("the plot keeps its subject while panning, and reads out the value under the pointer", async () => {
  const busy = (source: string, time: number, attribute: string) =>
    Array.from({ length: 1500 }, (_, base) => ({
      source,
      time: time + base / 1e3,
      type: "attribute_changed",
      actor: "ogre",
      attribute,
      base,
    }));
  const events = [...busy("alice", 1, "armour"), ...busy("alice", 3, "rage"), ...busy("alice", 5, "armour")];
  await visit(`${await WAYS.served([saved(traceOf(events))])}#from=0.2&to=0.4`, async (page) => {
    await plots(page, "ogre", /alice \d+ at the cursor/);
    const canvas = await boxOf(page.locator(".canvas"));
    await page.mouse.move(canvas.x + 400, canvas.middle);
    const readout = page.getByLabel("Plotted values").filter({ hasText: /at 0\.\d+ s/ });
    const [, value, time] = /alice (\d+) at ([\d.]+) s/.exec(await readout.innerText()) ?? [];
    assert.ok(Math.abs(Number(value) - Number(time) * 1e3) <= 1, `${value} at ${time}`);

    for (let press = 0; press < 85; ++press) await page.keyboard.press("d");
    await addressHas(page, "from", (from) => from > 2.7);
    await plots(page, "ogre", "alice 1499 at 2.");
    assert.equal(await page.getByLabel("Attribute").inputValue(), "armour");
  });
});

test("the plot keeps its attribute as a match grows, and from one client to the next", async () => {
  const { log, publish } = await startRecorder();
  const start = crowdEvents({ clients: 2, rounds: 1 }).filter(({ type }) => type !== "source_stopped");
  const raging = (source: string, actor: string) => {
    const last = start.findLast((event) => event.source === source)?.seq ?? 0;
    return Array.from({ length: 50 }, (_, place) => ({
      match: "crowd",
      source,
      seq: last + 1 + place,
      frame: 300 + place,
      time: 3 + place / 100,
      type: "attribute_changed",
      actor,
      attribute: "rage",
      base: place + 1,
    }));
  };
  publish(traceOf(start));
  const address = await WAYS.served([log]);
  await visit(`${address}#client=player1`, async (page) => {
    await plots(page, "hero1", "player1 101");
    publish(traceOf(raging("player1", "hero1")));
    await page.getByRole("heading", { name: `Events ${start.length + 50}` }).waitFor();
    assert.equal(await page.getByLabel("Attribute").inputValue(), "mana");
  });
  await visit(`${address}#client=player1`, async (page) => {
    await plots(page, "hero1", "player1 0");
    await page.waitForURL(/seq=/);
    await clientMenu(page).selectOption("player2");
    await page.waitForURL(/client=player2&attribute=rage/);
    await plots(page, "hero2", "player2 0");
  });
});

test("a key that falls with its parent has a cross, whether its catch-up comes before or after", async () => {
  const events = [
    { time: 0, type: "source_started", role: "client" },
    { time: 1, type: "window_opened", key: 1 },
    { time: 1, type: "activation_requested", key: 1, actor: "hero", ability: "dash" },
    ...[2, 3, 4].map((key) => ({ time: 1, type: "window_opened", key, parent: 1 })),
    { time: 1, type: "activation_requested", key: 4, actor: "hero", ability: "slam" },
    ...[2, 4].map((key) => ({ time: 1.1, type: "key_caught_up", key })),
    { time: 1.2, type: "activation_rejected", key: 1, actor: "hero", ability: "dash" },
    { time: 1.3, type: "key_caught_up", key: 3 },
    { time: 1.4, type: "activation_rejected", key: 4, actor: "hero", ability: "slam" },
    { time: 2, type: "source_stopped" },
  ].map((event) => ({ source: "alice", ...event }));
  await visit(`${await WAYS.served([saved(traceOf(events))])}#from=0.9&to=1.5`, async (page) => {
    for (const [key, outcome, decided] of [
      [2, "rejected with its parent after 200 ms", "alice #10"],
      [3, "rejected with its parent after 200 ms, last answer after 300 ms", "alice #10"],
      [4, "rejected after 400 ms", "alice #12"],
    ] as const) {
      await page
        .locator(".bar.rejected", { hasText: new RegExp(`\\b${key}\\b`) })
        .locator(".glyph")
        .click();
      await page
        .getByLabel("Chosen key")
        .locator("[aria-current=true] + span")
        .getByText(outcome, { exact: true })
        .waitFor();
      await reaches(page, decided);
    }
  });
});

test("the ruler has no label that is cut off", async () => {
  await visit(`${await WAYS.served([saved(traceOf(crowd))])}#from=1&to=2.01`, async (page) => {
    await page.locator(".ruler text", { hasText: "1.8 s" }).waitFor();
    const [ruler, last] = [
      await boxOf(page.locator(".ruler")),
      await boxOf(page.locator(".ruler > text").last()),
    ];
    assert.ok(last.right <= ruler.right);
  });
});

test("the chosen finding is all in sight, once its evidence has words", async () => {
  const trace = saved(
    traceOf(crowdEvents({ forgets: () => "a trail with a name so long that it takes more lines" })),
  );
  const { findings } = report(["verify", trace]);
  const { id } = findings.find(({ source }) => source === "player9") ?? {};
  await visit(`${await WAYS.served([trace])}#match=crowd&finding=${id}`, async (page) => {
    await chosenFinding(page, id).getByText("refused dash").waitFor();
    await isInSight(page.getByRole("button", { name: "Download shrunk trace" }));
  });
});

test("the first field that differs between two runs of a tick is in sight", async () => {
  const equal = Object.fromEntries(Array.from({ length: 20 }, (_, place) => [`a${place}`, place]));
  const events = ["p0", "p1"].flatMap((source, armour) => [
    { source, type: "source_started", role: "client" },
    {
      source,
      type: "tick_simulated",
      timeline: "world",
      tick: 1,
      input: 0,
      before: equal,
      after: { ...equal, armour },
    },
    { source, type: "source_stopped" },
  ]);
  await visit(`${await WAYS.served([saved(traceOf(events))])}#source=p1&seq=2`, async (page) => {
    await isInSight(page.locator('.differs[data-field="after armour"]'));
    await isInSight(page.locator(".state thead td"));
  });
});

test("a key's cross is at its rejection and leads there, and its rollback has a mark", async () => {
  await visit(`${await WAYS.served([saved(traceOf(crowd))])}#client=player12&from=1&to=2`, async (page) => {
    await hasLanes(page, ["player12", "server"]);
    const [bar, servers] = [page.locator(".bar.rejected").first(), page.locator(".bar.rejected").last()];
    await bar.locator(".glyph").click();
    await reaches(page, rejection("player12", 1));
    await page
      .getByLabel("Chosen key")
      .getByText("rejected after 100 ms, last answer after 700 ms")
      .waitFor();
    const [cross, needle] = [
      await boxOf(bar.locator(".glyph")),
      await page.locator("path.needle").boundingBox(),
    ];
    assert.ok(needle && needle.x > cross.x - 3 && needle.x < cross.right);

    await servers.locator(".glyph").click();
    await reaches(page, eventName(crowd, { type: "activation_refused", client: "player12" }));
    await page.locator(".rollback", { hasText: "rolled back dash_cost" }).click();
    await reaches(page, eventName(crowd, { source: "player12", type: "effect_removed" }));
  });
});

test("a long chain is whole, and the legend gives way to it", async () => {
  const chain = ["leap", "whirlwind", "ground_slam", "lightning", "finisher"];
  const trace = saved(traceOf(crowdEvents({ rounds: 1, chain })));
  await visit(`${await WAYS.served([trace])}#client=player2&from=1&to=2`, async (page) => {
    await page.locator(".bar", { hasText: "3 ground_slam" }).first().locator(".glyph").click();
    const links = page.getByLabel("Chosen key");
    await links.getByText("chain of 5").waitFor();
    const isCut = (element: Element): boolean => element.scrollWidth > element.clientWidth;
    assert.equal(await links.evaluate(isCut), false);
    for (const ability of chain) assert.equal(await links.getByText(ability).evaluate(isCut), false, ability);
  });
});

test("a trace with no times is laid out by frame, or else in order, and says so", async () => {
  for (const [without, layout, outcome, ruler] of [
    [["time"], "by frame", "rejected after 10 frames", /frame 10\d/],
    [["time", "frame"], "in order", /^rejected$/, /^no times$/],
  ] as const) {
    const events = crowdEvents({
      rounds: 1,
      without: [...without],
      forgets: (client) => (client === 12 ? "trail" : undefined),
    });
    await visit(await WAYS.served([saved(traceOf(events))]), async (page) => {
      await chosenFinding(page).waitFor();
      await page.getByRole("note").getByText(`so events are laid out ${layout}.`).waitFor();
      await page.getByLabel("Chosen key").getByText(outcome).waitFor();
      await page.locator(".ruler text", { hasText: ruler }).first().waitFor();
      assert.ok((await boxOf(page.locator(".bar.chosen .span").first())).width > 50);
      assert.doesNotMatch(await page.locator(".body").innerText(), /\d (ms|s)\b/);
      const arrows = await page
        .locator(".lanes .arrow")
        .evaluateAll((all) => all.map((each) => each.getAttribute("d")));
      assert.ok(arrows.length >= 2);
      for (const arrow of arrows) {
        const [sent = NaN, , received = NaN] = (arrow ?? "").split(/[ML,]/).slice(1).map(Number);
        assert.ok(sent < received, `${arrow} runs forwards`);
      }
    });
  }
});

test("two sides are said to agree only if both recorded some state", async () => {
  const stateless = crowdEvents({ clients: 1 }).filter(({ type }) => type !== "attribute_changed");
  for (const [events, words] of [
    [crowdEvents({ clients: 1 }), "The two sides agree"],
    [stateless.map((event) => ({ ...event, seq: undefined })), "No state has been recorded"],
  ] as const) {
    await visit(await WAYS.served([saved(traceOf(events))]), async (page) => {
      await page.getByLabel("differences only").check();
      await page.keyboard.press("End");
      await reaches(page, /^5\.000 s/);
      await page.getByText(words).waitFor();
    });
  }
});
