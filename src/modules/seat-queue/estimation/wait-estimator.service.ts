import { Injectable, Logger } from '@nestjs/common';
import type { FleetSnapshot, WorkspaceState } from './model/fleet-snapshot.js';
import { type FleetModel, fitFleetModel } from './model/fleet-model.js';
import { type RefreshKind, RefreshPolicy } from './model/refresh-policy.js';
import { WaitCurve } from './model/wait-curve.js';
import type { FleetEntity } from '../../fleet-config/fleet.entity.js';
import { createLruCache } from '../../../infrastructure/cache/lru-cache.js';
import { FleetSnapshotReader, toWorkspaceState } from './fleet-snapshot.reader.js';
import type { QueuePosition } from '../store/seat-scripts.js';

/** A fleet's model, which all of its personas and workspaces share. */
interface FittedModel {
  model: FleetModel;
  fittedAtMs: number;
  revision: number;
  version: number;
}

/** A wait curve and its inputs. */
interface Forecast {
  curve: WaitCurve;
  version: number;
  snapshot: FleetSnapshot;
  fittedModel: FittedModel;
}

/** A polled ticket. */
interface EstimateRequest {
  fleet: FleetEntity;
  workspaceId: string;
  queuePosition: QueuePosition;
  nowMs: number;
}

/** A full refresh of one persona reuses a model that another persona's fitted within this time. */
const MODEL_SHARING_MS = 1000;

/**
 * Estimates the wait at a queue position. Caches one model per fleet, and one curve per fleet and
 * per persona that a pod lists.
 */
@Injectable()
export class WaitEstimatorService {
  private readonly logger = new Logger('WaitEstimator');
  private readonly models = createLruCache<FittedModel>({ max: 5000 });
  private readonly forecasts = createLruCache<Forecast>({ max: 5000 });
  private readonly pendingFits = new Map<string, Promise<Omit<Forecast, 'curve'>>>();
  private readonly pendingRefreshes = new Map<string, Promise<Forecast>>();
  private readonly refreshPolicy = new RefreshPolicy();

  constructor(private readonly snapshotReader: FleetSnapshotReader) {}

  /**
   * Never rejects, because the caller's join has already committed. If the refresh fails, uses the
   * cached curve, or returns null.
   */
  async estimateWaitSeconds(request: EstimateRequest): Promise<number | null> {
    const { fleet, queuePosition } = request;
    const { claimDeadline, isUnservable, persona, share } = queuePosition;
    const [, , maxSeats] = share ?? [];
    if (!claimDeadline && (fleet.settings.paused || isUnservable || maxSeats === 0)) return null;
    const key = persona === undefined ? fleet.id : `${fleet.id} ${persona}`;
    try {
      return await this.estimateWithRefresh(key, request);
    } catch (error) {
      this.logger.warn(`Could not refresh the estimate of fleet ${fleet.id}: ${String(error)}`);
      const cached = this.forecasts.get(key);
      return cached ? getWaitSeconds(request, cached) : null;
    }
  }

  private async estimateWithRefresh(key: string, request: EstimateRequest): Promise<number> {
    const { fleet, queuePosition, nowMs } = request;
    const pendingRefresh = this.pendingRefreshes.get(key);
    if (pendingRefresh) return getWaitSeconds(request, await pendingRefresh);
    const cached = this.forecasts.get(key);
    if (
      !cached ||
      cached.fittedModel.revision < fleet.revision ||
      hasOpenedSince(cached.snapshot, nowMs)
    )
      return this.refreshEstimate(key, request, this.findModel(request, 'full', cached));

    const { snapshot } = cached;
    const seconds = getWaitSeconds(request, cached);
    const hasChanged = queuePosition.version !== cached.version && nowMs >= snapshot.nowMs;
    const refreshKind = this.refreshPolicy.chooseRefresh({
      ageMs: Math.abs(nowMs - snapshot.nowMs),
      hasChanged,
      populationSize: snapshot.activeSessions.count + snapshot.waitingTickets.count,
      waitMs: seconds * 1000,
    });
    if (!refreshKind) return seconds;
    this.refreshPolicy.chargeWorkspaceCurves(cached.curve.workspaceCurveCount);
    const fittedModel = this.findModel(request, refreshKind, cached);
    if (!fittedModel || hasChanged) return this.refreshEstimate(key, request, fittedModel);
    // Only the time has changed, so the cached snapshot is reused without a Redis call.
    const inputs = { version: cached.version, snapshot: { ...snapshot, nowMs }, fittedModel };
    return getWaitSeconds(request, this.cacheForecast(key, inputs));
  }

  /** Returns the fleet's cached model, if it is recent enough for `refreshKind`. */
  private findModel(
    { fleet, queuePosition, nowMs }: EstimateRequest,
    refreshKind: RefreshKind,
    cached: Forecast | undefined,
  ): FittedModel | undefined {
    const fitted = this.models.get(fleet.id);
    if (!fitted || fitted.revision < fleet.revision) return undefined;
    const ageMs = Math.abs(nowMs - fitted.fittedAtMs);
    if (refreshKind === 'quick') return ageMs < fitted.model.seatCycle.meanMs ? fitted : undefined;
    const isNewer = fitted !== cached?.fittedModel || fitted.version === queuePosition.version;
    return isNewer && ageMs < MODEL_SHARING_MS ? fitted : undefined;
  }

  /**
   * Reads a new snapshot; concurrent polls await the same promise. Refits the model if
   * `fittedModel` is undefined.
   */
  private async refreshEstimate(
    key: string,
    request: EstimateRequest,
    fittedModel: FittedModel | undefined,
  ): Promise<number> {
    const forecast = this.loadInputs(request, fittedModel)
      .then((inputs) => this.cacheForecast(key, inputs))
      .finally(() => this.pendingRefreshes.delete(key));
    this.pendingRefreshes.set(key, forecast);
    return getWaitSeconds(request, await forecast);
  }

  private async loadInputs(
    { fleet, queuePosition: { persona } }: EstimateRequest,
    cachedModel: FittedModel | undefined,
  ): Promise<Omit<Forecast, 'curve'>> {
    const pendingFit = this.pendingFits.get(fleet.id);
    const fittedModel = cachedModel ?? (pendingFit && (await pendingFit).fittedModel);
    if (fittedModel) {
      const { version, snapshot } = await this.snapshotReader.readSnapshot(fleet, persona);
      this.refreshPolicy.chargeSnapshot(snapshot);
      return { version, snapshot, fittedModel };
    }
    const fit = this.fitModel(fleet, persona).finally(() => this.pendingFits.delete(fleet.id));
    this.pendingFits.set(fleet.id, fit);
    return fit;
  }

  private async fitModel(
    fleet: FleetEntity,
    persona: string | undefined,
  ): Promise<Omit<Forecast, 'curve'>> {
    const { history, version, snapshot } = await this.snapshotReader.readSnapshotWithHistory(
      fleet,
      persona,
    );
    this.refreshPolicy.chargeRecords(history.sessions.length + history.waits.length);
    this.refreshPolicy.chargeSnapshot(snapshot);
    const model = fitFleetModel(history);
    const fittedModel = { model, fittedAtMs: history.nowMs, revision: fleet.revision, version };
    this.models.set(fleet.id, fittedModel);
    return { version, snapshot, fittedModel };
  }

  private cacheForecast(key: string, inputs: Omit<Forecast, 'curve'>): Forecast {
    const forecast = { ...inputs, curve: new WaitCurve(inputs.fittedModel.model, inputs.snapshot) };
    this.forecasts.set(key, forecast);
    return forecast;
  }
}

function hasOpenedSince(snapshot: FleetSnapshot, nowMs: number): boolean {
  const opensAtMs = snapshot.opensAtMs ?? 0;
  return snapshot.nowMs < opensAtMs && opensAtMs <= nowMs;
}

function getWaitSeconds(
  { workspaceId, queuePosition }: EstimateRequest,
  { curve, snapshot }: Forecast,
): number {
  if (queuePosition.claimDeadline) return curve.secondsToClaim;
  const { position, reservedAheadCount = 0, priority = 0, share, workspaceRank } = queuePosition;
  return curve.getWaitSeconds({
    aheadCount: position - 1 - reservedAheadCount,
    priority,
    workspace: share
      ? toWorkspaceState(workspaceId, share)
      : getSoleWorkspaceState(workspaceId, snapshot),
    workspaceRank,
  });
}

/** The state of the only waiting workspace, whose `max_seats` holds back none of its tickets. */
function getSoleWorkspaceState(id: string, snapshot: FleetSnapshot): WorkspaceState {
  const {
    heldCount = 0,
    guaranteedSeats = 0,
    weight = 1,
  } = snapshot.workspaces.find((workspace) => workspace.id === id) ?? {};
  return { id, heldCount, turn: 0, maxSeats: null, guaranteedSeats, weight };
}
