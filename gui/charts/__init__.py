"""Chart infrastructure. It imports pyqtgraph, so it is loaded lazily, with the first explanation."""
