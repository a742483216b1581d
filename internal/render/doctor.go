package render

import (
	"fmt"
	"io"

	"hcd/internal/doctor"
	"hcd/internal/protocol/literal"
)

// Doctor writes each finding, with its fix below it.
func Doctor(w io.Writer, report doctor.Diagnosis) {
	for _, finding := range report.Findings {
		level := string(finding.Level)
		if finding.Level == doctor.Problem {
			level = "PROBLEM"
		}
		fmt.Fprintf(w, "%-8s %-10s %s\n", level, finding.Check, literal.Text(finding.Text))
		if finding.Fix != "" {
			fmt.Fprintf(w, "%19s Fix: %s\n", "", literal.Text(finding.Fix))
		}
	}
}
