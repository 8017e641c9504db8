/** Serializes the body of a seat-queue webhook or a ping. A string `data` is JSON text. */
export function serializeEnvelope(
  event: string,
  workspaceId: string,
  data: object | string,
  atMs: number,
): string {
  const head = JSON.stringify({ event, workspace_id: workspaceId }).slice(0, -1);
  const dataJson = typeof data === 'string' ? data : JSON.stringify(data);
  return `${head},"data":${dataJson},"timestamp":${atMs}}`;
}
