"""One module for each tab of the page. `base.Tab` says what they have in common."""
