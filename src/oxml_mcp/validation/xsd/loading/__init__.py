"""From the texts that a caller supplies to built xmlschema components. Nothing is fetched."""
