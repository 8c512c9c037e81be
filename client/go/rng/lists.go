package rng

// Shuffle puts items in a random order, in place. The record has their number, never the items.
func Shuffle[S ~[]E, E any](r *Rng, items S) { copy(items, pick(items, r.Perm(len(items)))) }

// Choice returns one of the items.
func Choice[S ~[]E, E any](r *Rng, items S) E { return items[r.word(kindChoice, integer(len(items)))] }

// Choices returns count of the items, which may repeat.
func Choices[S ~[]E, E any](r *Rng, items S, count int) S {
	return pick(items, r.Choices(len(items), count))
}

// Sample returns count of the items, each at most once, in the order drawn.
func Sample[S ~[]E, E any](r *Rng, items S, count int) S {
	return pick(items, r.Sample(len(items), count))
}

// WeightedChoice returns one of the items, in proportion to their weights.
func WeightedChoice[S ~[]E, E any](r *Rng, items S, weights []float64) E {
	return WeightedChoices(r, items, weights, 1)[0]
}

// WeightedChoices returns count of the items, in proportion to their weights. They may repeat.
func WeightedChoices[S ~[]E, E any](r *Rng, items S, weights []float64, count int) S {
	checkWeights(weights, len(items))
	return pick(items, r.WeightedChoices(weights, count))
}

// WeightedSample returns count of the items, each at most once, and each drawn in proportion to
// the weight that remains.
func WeightedSample[S ~[]E, E any](r *Rng, items S, weights []float64, count int) S {
	checkWeights(weights, len(items))
	return pick(items, r.WeightedSample(weights, count))
}

func checkWeights(weights []float64, items int) {
	if len(weights) != items {
		check(invalid("there are %d weights for %d items", len(weights), items))
	}
}

func pick[S ~[]E, E any](items S, indices []int) S {
	picked := make(S, len(indices))
	for i, index := range indices {
		picked[i] = items[index]
	}
	return picked
}
