import type { VNode } from 'preact';
import { useWalkInLocale } from '../catalogues.js';
import { SOUND_MODES, type SoundMode, useAudioBlocked } from './announcements.js';

export function readSoundMode(): SoundMode {
  const mode = new URLSearchParams(location.search).get('sound');
  return SOUND_MODES.find((candidate) => candidate === mode) ?? 'off';
}

/** Keeps the mode in `?sound=`, so that it survives a reload and can be bookmarked. */
export function SoundSwitch({
  mode,
  onChange,
}: {
  mode: SoundMode;
  onChange(mode: SoundMode): void;
}): VNode {
  const { messages } = useWalkInLocale();
  const isBlocked = useAudioBlocked(mode);
  const labels = { off: messages.soundOff, chime: messages.soundChime, voice: messages.soundVoice };

  function selectMode(selected: SoundMode): void {
    const url = new URL(location.href);
    url.searchParams.set('sound', selected);
    history.replaceState(null, '', url);
    onChange(selected);
  }

  return (
    <>
      {isBlocked && <p class="muted">{messages.soundBlocked}</p>}
      <select
        aria-label={messages.sound}
        value={mode}
        onChange={(event) => selectMode(event.currentTarget.value as SoundMode)}
      >
        {SOUND_MODES.map((option) => (
          <option key={option} value={option}>
            {labels[option]}
          </option>
        ))}
      </select>
    </>
  );
}
