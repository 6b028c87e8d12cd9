/** Which mappings of an inherited source get past the `targets` of everyone between it and the project. */
import { dependentsOf, isInherited, type SourceGraph } from "../../formats/lock/dependencies.js";
import type { SourceRequest } from "../../formats/lock/lock.js";
import { folderPattern, isGlob, remapFolder } from "./folders.js";

/** `pattern` is a mapping's folder or glob as its source names it, and `folder` where that lands in the project. */
export type MappingFilter = (pattern: string, folder: string) => boolean;

/** `above` leads from the folders of whoever asks to those of the project. */
function isChosen(
  { targets, remap }: SourceRequest,
  above: SourceRequest["remap"],
  pattern: string,
  folder: string,
): boolean {
  const names = (target: string): boolean =>
    [pattern, remapFolder(remap, pattern)].includes(target) ||
    (isGlob(pattern) && remapFolder(above, target) === folder);
  return targets?.map(folderPattern).some(names) ?? true;
}

/** One chain that lets a mapping through is enough. */
export function mappingFilterOf(sources: SourceGraph, inherited: string): MappingFilter {
  return (start, folder) => {
    const tried = new Set<string>();
    const allowsMapping = (name: string, pattern: string): boolean => {
      const request = sources.get(name)?.request;
      if (!request || tried.has(`${name}:${pattern}`)) return false;
      tried.add(`${name}:${pattern}`);
      if (!isInherited(sources, name)) return isChosen(request, undefined, pattern, folder);
      return dependentsOf(sources, name).some(
        ({ dependent, asked }) =>
          isChosen(asked, sources.get(dependent)?.request.remap, pattern, folder) &&
          allowsMapping(dependent, remapFolder(asked.remap, pattern)),
      );
    };
    return allowsMapping(inherited, start);
  };
}
