import { useRef } from "preact/hooks";
import type { Controls } from "../controls";
import { pan, zoom } from "../stepping";
import { GUTTER, type Scale } from "./layout";

/** A press that moves less than so many pixels is a click. */
const SLACK = 4;

export function wheelOver(controls: Controls, scale: Scale): (event: WheelEvent) => void {
  return (event) => {
    event.preventDefault();
    const sideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (sideways) pan(controls, (event.deltaX || event.deltaY) / scale.width);
    else zoom(controls, Math.exp(event.deltaY * 0.002), scale.timeUnder(event));
  };
}

interface Listeners {
  /** `pressed` is what was under the pointer when it went down. */
  click: (event: PointerEvent, pressed: Element) => void;
  /** With no event when the pointer has left, or is dragging. */
  hover: (event?: PointerEvent) => void;
}

/** For whatever is drawn along the timeline: dragging pans it, and the wheel zooms. */
export function useGestures(controls: Controls, scale: Scale, { click, hover }: Listeners) {
  const drag = useRef<{ x: number; moved: boolean; pressed: Element }>();
  return {
    onPointerDown: (event: PointerEvent): void => {
      if (event.button === 0)
        drag.current = { x: event.clientX, moved: false, pressed: event.target as Element };
    },
    onPointerMove: (event: PointerEvent): void => {
      if (event.buttons === 0) drag.current = undefined;
      hover(drag.current ? undefined : event);
      if (!drag.current || (!drag.current.moved && Math.abs(event.clientX - drag.current.x) < SLACK)) return;
      (event.currentTarget as Element).setPointerCapture(event.pointerId);
      pan(controls, (drag.current.x - event.clientX) / (scale.width - GUTTER));
      drag.current = { ...drag.current, x: event.clientX, moved: true };
    },
    onPointerUp: (event: PointerEvent): void => {
      if (drag.current && !drag.current.moved) click(event, drag.current.pressed);
      drag.current = undefined;
    },
    onPointerLeave: () => hover(),
    onWheel: wheelOver(controls, scale),
  };
}
