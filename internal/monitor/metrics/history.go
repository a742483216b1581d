package metrics

import "time"

// Step is the time between two samples of the history.
const Step = 5 * time.Second
