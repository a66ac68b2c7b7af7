// Where documents come from: the program that serves the page, or the file that holds it.

export type Query = Record<string, string | string[] | number | undefined>;

export const isFile = document.getElementById("matches") !== null;

export function queryText(query: Query): string {
  return Object.entries(query)
    .flatMap(([name, values = ""]) =>
      [values].flat().flatMap((value) => (value === "" ? [] : `${name}=${encodeURIComponent(value)}`)),
    )
    .join("&");
}

export async function fetchDocument<T>(name: string, query: Query = {}): Promise<T> {
  const response = await fetch(`page/${name}?${queryText(query)}`).catch(() => {
    throw new Error("hindsight view is not answering. Start it again, on the same port, to go on.");
  });
  if (!response.ok) throw new Error((await response.text()).trim());
  return (await response.json()) as T;
}

export function isEmbedded(id: string): boolean {
  return document.getElementById(id) !== null;
}

export async function embeddedDocument<T>(id: string): Promise<T> {
  const text = document.getElementById(id)?.textContent;
  if (!text) throw new Error("This part was left out of the file.");
  const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const inflated = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return (await new Response(inflated).json()) as T;
}
