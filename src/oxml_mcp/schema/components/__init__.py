"""The component model of xmlschema, with its faults mended by subclassing."""
