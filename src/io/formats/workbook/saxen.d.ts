declare module 'saxen' {
  type DecodeEntities = (text: string) => string;

  export class Parser {
    on(
      event: 'openTag',
      listener: (
        name: string,
        getAttributes: () => Record<string, string>,
        decodeEntities: DecodeEntities,
      ) => void,
    ): this;
    on(event: 'closeTag' | 'cdata', listener: (value: string) => void): this;
    on(event: 'text', listener: (text: string, decodeEntities: DecodeEntities) => void): this;
    write(xml: string): this;
    end(): void;
  }
}
