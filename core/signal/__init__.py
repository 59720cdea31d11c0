"""Changes of value: filters, bands, denoising, shaping and key fitting."""
