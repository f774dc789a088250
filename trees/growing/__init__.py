"""The one grower, which ID3, C4.5 and CART steer with a split rule."""
