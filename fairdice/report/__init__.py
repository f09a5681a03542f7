"""Terminal tables, plots and the HTML page."""
