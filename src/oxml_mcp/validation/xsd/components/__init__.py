"""The component model of xmlschema, with overrides where it is wrong."""
