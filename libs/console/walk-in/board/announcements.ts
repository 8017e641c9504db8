import { useEffect, useRef, useState } from 'preact/hooks';
import { toLanguage } from '../../shared/i18n/languages.js';
import { loadMessages } from '../../shared/i18n/locale.js';
import { CATALOGUES } from '../catalogues.js';
import type { Call } from './calls.js';

export const SOUND_MODES = ['off', 'chime', 'voice'] as const;
export type SoundMode = (typeof SOUND_MODES)[number];

const CHIME_FREQUENCIES_HZ = [784, 622];
const NOTE_INTERVAL_S = 0.35;
const NOTE_DURATION_S = 0.8;
const SPEECH_DELAY_MS = 900;

let audioContext: AudioContext | undefined;

function playChime(audio: AudioContext): void {
  for (const [index, frequency] of CHIME_FREQUENCIES_HZ.entries()) {
    const startS = audio.currentTime + index * NOTE_INTERVAL_S;
    const oscillator = new OscillatorNode(audio, { frequency });
    const envelope = new GainNode(audio);
    envelope.gain
      .setValueAtTime(0.4, startS)
      .exponentialRampToValueAtTime(0.001, startS + NOTE_DURATION_S);
    oscillator.connect(envelope).connect(audio.destination);
    oscillator.start(startS);
    oscillator.stop(startS + NOTE_DURATION_S);
  }
}

/** In a language with no catalogue, or if it cannot be loaded, speaks the label and counter alone. */
async function speakCall({ label, counter, queue }: Call): Promise<void> {
  const language = toLanguage(queue.language);
  const messages = language && (await loadMessages(CATALOGUES, language).catch(() => undefined));
  // Spaces make a voice spell the prefix, and not read it as a word or a unit.
  const spelledLabel = label.replaceAll(/\p{L}/gu, '$& ');
  const sentences = messages
    ? [
        messages.formatSpokenNumber(spelledLabel),
        counter ? messages.formatDirections(counter) : messages.goToCounter,
      ]
    : [`${spelledLabel}.`, counter];
  const utterance = new SpeechSynthesisUtterance(sentences.join(' '));
  utterance.lang = queue.language;
  speechSynthesis.speak(utterance);
}

/** Announces each call and recall that is made while the board is open. */
export function useAnnouncements(calls: Call[], mode: SoundMode): void {
  const seenKeys = useRef<Set<string>>(undefined);
  const newestMs = useRef(new Map<string, number>());
  useEffect(() => {
    const newCalls = calls.filter(
      ({ key, queue, atMs }) =>
        seenKeys.current?.has(key) === false && atMs >= (newestMs.current.get(queue.id) ?? 0),
    );
    seenKeys.current = new Set(calls.map(({ key }) => key));
    for (const { queue, atMs } of calls)
      newestMs.current.set(queue.id, Math.max(atMs, newestMs.current.get(queue.id) ?? 0));

    if (mode === 'off' || newCalls.length === 0) return;
    // A suspended context would play every queued chime at once when it resumes.
    if (audioContext?.state === 'running') playChime(audioContext);
    if (mode === 'voice')
      for (const call of newCalls.reverse())
        setTimeout(() => void speakCall(call), SPEECH_DELAY_MS);
  }, [calls]);
}

/** Starts the audio output. Returns true while the browser's autoplay policy blocks it. */
export function useAudioBlocked(mode: SoundMode): boolean {
  const [isSuspended, setSuspended] = useState(false);
  useEffect(() => {
    if (mode === 'off' || audioContext) return;
    const audio = (audioContext = new AudioContext());
    const updateState = (): void => setSuspended(audio.state !== 'running');
    audio.addEventListener('statechange', updateState);
    updateState();
    for (const type of ['click', 'keydown']) addEventListener(type, () => void audio.resume());
  }, [mode]);
  return mode !== 'off' && isSuspended;
}
