"""The commands of ``geomodeler``, one module each."""
