/** What page.go puts into the page for its scripts. */
declare const data: {
  timelines: any[] | null;
  command: string;
  source: { places: Record<string, Place>; files: Record<string, Record<number, string>> };
};
