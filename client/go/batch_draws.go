package randen

// Bytes adds a [Drawer.Bytes].
func (b *Batch) Bytes(from Drawer, n int) *Result[byte] {
	return add(b, from, planBytes(n, false))
}

// Perm adds a [Drawer.Perm].
func (b *Batch) Perm(from Drawer, n int) *Result[int] {
	return add(b, from, planPerm(n, from.origin().offset))
}

// PermPrefix adds a [Drawer.PermPrefix].
func (b *Batch) PermPrefix(from Drawer, n uint64, count int) *Result[uint64] {
	return add(b, from, planShuffle[uint64](n, count))
}

// Sample adds a [Drawer.Sample].
func (b *Batch) Sample(from Drawer, population uint64, count int) *Result[uint64] {
	return add(b, from, planSample(population, count, withoutReplacement))
}

// Choices adds a [Drawer.Choices].
func (b *Batch) Choices(from Drawer, population uint64, count int) *Result[uint64] {
	return add(b, from, planSample(population, count, withReplacement))
}

// WeightedSample adds a [Drawer.WeightedSample].
func (b *Batch) WeightedSample(from Drawer, weights []float64, count int) *Result[int] {
	return add(b, from, planWeighted(weights, count, withoutReplacement))
}

// WeightedChoices adds a [Drawer.WeightedChoices].
func (b *Batch) WeightedChoices(from Drawer, weights []float64, count int) *Result[int] {
	return add(b, from, planWeighted(weights, count, withReplacement))
}

// Ints adds a [Drawer.Ints].
func (b *Batch) Ints(from Drawer, low, high int64, count int) *Result[int64] {
	return add(b, from, planInts(low, high, count))
}

// Uniform adds a [Drawer.Uniform].
func (b *Batch) Uniform(from Drawer, low, high float64, count int) *Result[float64] {
	return add(b, from, planUniform(low, high, count))
}

// Normal adds a [Drawer.Normal].
func (b *Batch) Normal(from Drawer, mean, stddev float64, count int) *Result[float64] {
	return add(b, from, planNormal(mean, stddev, count))
}

// Exponential adds a [Drawer.Exponential].
func (b *Batch) Exponential(from Drawer, rate float64, count int) *Result[float64] {
	return add(b, from, planExponential(rate, count))
}

// Bernoulli adds a [Drawer.Bernoulli].
func (b *Batch) Bernoulli(from Drawer, p float64, count int) *Result[bool] {
	return add(b, from, planBernoulli(p, count))
}

// Text adds a [Drawer.Text].
func (b *Batch) Text(from Drawer, alphabet string, length, count int) *Result[string] {
	return add(b, from, planText(alphabet, length, count))
}

// UUIDs adds a [Drawer.UUIDs].
func (b *Batch) UUIDs(from Drawer, count int) *Result[string] {
	return add(b, from, planUUIDs(count))
}

// Permute adds a [Session.Permute].
func (b *Batch) Permute(session Session, size, offset uint64, count int) *Result[uint64] {
	return queue(b, session.Skip(offset).origin(), planPermute(size, count))
}

// Assign adds a [Session.Assign].
func (b *Batch) Assign(session Session, arms []Arm, units ...string) *Result[string] {
	return queue(b, session.drawer, planAssign(arms, units))
}
