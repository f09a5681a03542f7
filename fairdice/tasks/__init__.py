"""One public function a command; the only place that joins simulation, files and reports."""
