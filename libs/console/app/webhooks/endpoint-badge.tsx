import type { VNode } from 'preact';
import type { EndpointResponseDto } from '../../../../src/modules/webhooks/endpoints/dto/endpoint.dto.js';
import { Badge } from '../ui/badges.js';

export function EndpointBadge({ enabled, failing_since }: EndpointResponseDto): VNode {
  if (!enabled) return <Badge>Disabled</Badge>;
  return failing_since ? <Badge tone="bad">Failing</Badge> : <Badge tone="good">Enabled</Badge>;
}
