import { useMemo } from "preact/hooks";
import { messageOf, useLoaded } from "../hooks";
import type { Findings, PlacedFinding } from "./documents";
import { isFile } from "./feed";
import type { Reader } from "./reader";

export interface ChosenFinding {
  /** Those that are listed, and the chosen one if it is not. */
  findings: PlacedFinding[];
  chosen?: PlacedFinding;
  /** Why there is no chosen one, though an id was given. */
  absence?: string;
}

/** A link may name a finding that is not listed, which the program then looks for. */
export function useFindings(
  reader: Reader,
  checked: Findings | undefined,
  id: string | undefined,
): ChosenFinding {
  const listed = checked?.findings.find(({ finding }) => finding.id === id);
  const sought = checked && !listed ? id : undefined;
  const { value } = useLoaded(async (): Promise<{ id?: string; found?: PlacedFinding; absence?: string }> => {
    if (sought === undefined) return {};
    try {
      const found = await reader.finding(sought);
      const why = isFile
        ? "This file does not hold"
        : "Under the rules that are in force, this match does not have";
      return found ? { id: sought, found } : { id: sought, absence: `${why} the finding ${sought}.` };
    } catch (error) {
      return { id: sought, absence: messageOf(error) };
    }
  }, [reader, sought]);
  const { found, absence } = (sought !== undefined && value?.id === sought && value) || {};
  const findings = useMemo(() => [...(checked?.findings ?? []), ...(found ? [found] : [])], [checked, found]);
  return { findings, chosen: listed ?? found, absence };
}
