/** One measurement. */
export interface Figure {
  label: string;
  measured: string;
  /** A value to compare with: a peer's on the same draws, a published one, or the true one. */
  reference?: string;
}

/** A benchmark. `draws` multiplies a default number of draws by the `--scale` option. */
export type Suite = (options: { draws: (defaultCount: number) => number }) => AsyncIterable<Figure>;
