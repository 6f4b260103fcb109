export type Codec = 'gzip' | 'deflate';
