"""Fit a noisy curve with a mixture of bumps, and print its error on points that it has not seen."""

import argparse
import math
import random


def points(seed: int, count: int) -> list[tuple[float, float]]:
    noise = random.Random(seed)
    places = [noise.random() for _ in range(count)]
    return [(x, math.sin(14 * x) * (1 - x / 2) + noise.gauss(0, 0.1)) for x in places]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--method", choices=["plain", "momentum"], required=True)
    parser.add_argument("--bumps", type=int, required=True)
    for name in ("rate", "width", "beta"):
        parser.add_argument(f"--{name}", type=float, required=True)
    settings = parser.parse_args()
    count, beta = settings.bumps, settings.beta if settings.method == "momentum" else 0.0

    def heights(x: float) -> list[float]:
        return [math.exp(-(((x - i / (count - 1)) / settings.width) ** 2)) for i in range(count)]

    def miss(at: list[float], y: float) -> float:
        return sum(weight * height for weight, height in zip(weights, at, strict=True)) - y

    weights, speeds = [0.0] * count, [0.0] * count
    for x, y in points(seed=1, count=300):
        slope = max(-1.0, min(1.0, miss(at := heights(x), y)))
        speeds = [beta * speed + slope * height for speed, height in zip(speeds, at, strict=True)]
        weights = [w - settings.rate * speed for w, speed in zip(weights, speeds, strict=True)]
    unseen = points(seed=2, count=200)
    print(f"error: {math.sqrt(sum(miss(heights(x), y) ** 2 for x, y in unseen) / len(unseen)):.4f}")
    print(f"model_bytes: {len(repr([round(weight, 3) for weight in weights]))}")


if __name__ == "__main__":
    main()
