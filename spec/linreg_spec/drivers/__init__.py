"""The worker's side for Octave, R and JavaScript. Facts, never a judgement."""
