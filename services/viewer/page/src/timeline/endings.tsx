import type { Stretch } from "../data/stretch";
import type { Lane } from "./lanes";
import type { Scale } from "./layout";

/** The class of each event that is about no key and still belongs on the timeline. */
const KINDS: Record<string, string | undefined> = {
  world_ended: "world",
  actor_destroyed: "actor",
  prediction_skipped: "skipped",
};

/** A line across the lane where a world ended, and a short one for an actor or a skipped prediction. */
export function Endings({ stretch, lanes, scale }: { stretch: Stretch; lanes: Lane[]; scale: Scale }) {
  return (
    <>
      {stretch.events.map(({ source, time, text, fields }) => {
        const kind = KINDS[fields.type];
        const lane = kind && scale.shows(time) && lanes.find((each) => each.source === source);
        if (!lane) return null;
        const height = kind === "world" ? lane.height : 14;
        return (
          <path class={`ending ${kind}`} d={`M${scale.x(time)} ${lane.top + lane.height}v${-height}`}>
            <title>{text}</title>
          </path>
        );
      })}
    </>
  );
}
