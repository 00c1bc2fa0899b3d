"""Controls that panels and views share."""
