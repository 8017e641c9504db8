import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import type { Tone } from './badges.js';

const TOAST_DURATION_MS = 8000;

const activeToast = signal<{ text: string; tone?: Tone } | undefined>();
let timer: number | undefined;

export function showToast(text: string, tone?: Tone): void {
  activeToast.value = { text, tone };
  clearTimeout(timer);
  timer = window.setTimeout(hideToast, TOAST_DURATION_MS);
}

/** Called when an action starts, so that an earlier action's result is not read as its own. */
export function hideToast(): void {
  activeToast.value = undefined;
}

export function ToastOutlet(): VNode {
  const { text, tone = '' } = activeToast.value ?? {};
  return (
    <div class="toasts" role="status">
      {text && <p class={`notice ${tone}`}>{text}</p>}
    </div>
  );
}
