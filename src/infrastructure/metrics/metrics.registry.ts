import { Injectable } from '@nestjs/common';
import { Registry } from 'prom-client';

/** Each module registers its own metrics here. Label values must not come from request input. */
@Injectable()
export class MetricsRegistry extends Registry {}
