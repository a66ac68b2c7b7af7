/**
 * Scrolls the list that holds the element, as little as will show it. In some releases of Chromium,
 * scrollIntoView() also makes the next Tab start from there.
 */
export function reveal(element: Element | null | undefined): void {
  let list = element?.parentElement;
  while (list && getComputedStyle(list).overflowY !== "auto") list = list.parentElement;
  if (!element || !list) return;
  const inner = element.getBoundingClientRect();
  const top = list.getBoundingClientRect().top + list.clientTop;
  const toTop = inner.top - top - (parseFloat(getComputedStyle(list).scrollPaddingTop) || 0);
  const toBottom = inner.bottom - (top + list.clientHeight);
  // The signs differ if it is wholly in view, or fills the view.
  if (toTop * toBottom > 0) list.scrollTop += Math.abs(toTop) < Math.abs(toBottom) ? toTop : toBottom;
}
