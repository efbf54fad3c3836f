"""Controls, tables and figures. Each is a pure function of what it shows."""
