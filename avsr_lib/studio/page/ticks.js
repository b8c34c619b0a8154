// Runs on the audio thread, and posts each 1/25 s of sound. It is the clock for the pictures too.

// After 30 s of pure silence, Chromium stops driving a page's sound from the sound card and uses
// a timer, which drops pieces of the microphone's sound on a busy machine. So this is not quite 0.
const INAUDIBLE = 1e-6;

registerProcessor(
  "ticks",
  class extends AudioWorkletProcessor {
    samples = new Int16Array(Math.round(sampleRate / 25));
    filled = 0;
    total = 0;
    lag = Infinity;

    process([channels], [[output]]) {
      output.fill(INAUDIBLE);
      // The seconds by which the sound is behind the clock. It grows when sound is lost.
      // Sound comes in batches, so a tick reports the least.
      this.total += output.length;
      this.lag = Math.min(this.lag, Date.now() / 1000 - this.total / sampleRate);
      for (let index = 0; index < output.length; index++) {
        const sample = Math.max(-1, Math.min(1, channels[0]?.[index] ?? 0));
        this.samples[this.filled++] = Math.round(32767 * sample);
        if (this.filled === this.samples.length) {
          this.port.postMessage({ samples: this.samples, time: Date.now(), lag: this.lag });
          this.filled = 0;
          this.lag = Infinity;
        }
      }
      return true;
    }
  },
);
