/** Whether some tool reads items at this path. A lock may name no other for an item. It loads on every run. */
export declare function isItemPath(path: string): boolean;
export declare function toolsInUse(root: string): string[];
