/** In base64, this fits in one result. */
export const MAX_RESPONSE_BYTES = 3_500_000;

export interface Answer {
  status: number;
  headers: Headers;
  bytes: Buffer;
  /** False if there was more than MAX_RESPONSE_BYTES. */
  complete: boolean;
}

export async function readAnswer({ status, headers, body }: Response): Promise<Answer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    if ((size += chunk.length) > MAX_RESPONSE_BYTES) break;
  }
  return { status, headers, bytes: Buffer.concat(chunks), complete: size <= MAX_RESPONSE_BYTES };
}
