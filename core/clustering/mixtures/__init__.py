"""EM, as Gaussian mixtures, latent classes and mixtures of Markov chains share it."""
