#include <algorithm>

#include "common/blocks.h"
#include "confounding/patterns.h"

namespace safepolicy::confounding {
namespace {

constexpr std::size_t kMaxProducts = 8;

// Factor 0 is the constant 1, and factor j is z[j - 1].
struct Monomial {
  Triple factors;  // From the largest down.
  double margin;   // Over its critical value.
};

// The sums, over rows, of a weight times every product of three factors.
class ThirdMoments {
 public:
  explicit ThirdMoments(std::size_t factors) {
    for (std::size_t j = 0; j < factors; ++j) {
      const std::size_t width = padded_width(j + 1);
      weighted_.emplace_back(width);
      sums_.emplace_back(width * width);
    }
  }

  void add(const ColumnBlocks& factors, const ColumnBlock& weights) {
    ColumnBlock leading;
    for (std::size_t j = 1; j < sums_.size(); ++j) {
      multiply(factors[j].data(), weights.data(), leading.data());
      for (std::size_t k = 0; k <= j; ++k) {
        multiply(factors[k].data(), leading.data(), weighted_[j][k].data());
      }
      add_cross_products(weighted_[j], factors, sums_[j].data());
    }
  }

  double operator()(std::size_t j, std::size_t k, std::size_t l) const {
    return sums_[j][k + l * weighted_[j].size()];
  }

 private:
  std::vector<ColumnBlocks> weighted_;
  std::vector<Values> sums_;
};

// The moments of the residuals' sum, of their difference, and, in the squares, of their variance.
std::vector<ThirdMoments> evidence_moments(const Features& z, const Residuals& residuals) {
  std::vector<ThirdMoments> moments(3, ThirdMoments(z.size() + 1));
  ColumnBlocks factors(padded_width(z.size() + 1));
  factors[0].fill(1);
  ColumnBlocks squares = factors;
  for (std::size_t first = 0; first < residuals.rows.size(); first += kBlockRows) {
    const std::size_t count = std::min(kBlockRows, residuals.rows.size() - first);
    std::array<ColumnBlock, 3> weights{};
    for (std::size_t i = 0; i < count; ++i) {
      const Evidence& row = residuals.rows[first + i];
      weights[0][i] = row.sums[0];
      weights[1][i] = row.sums[1];
      weights[2][i] = row.variance;
    }
    for (std::size_t j = 1; j <= z.size(); ++j) {
      std::copy_n(&z[j - 1][first], count, factors[j].begin());
      multiply(factors[j].data(), factors[j].data(), squares[j].data());
    }
    for (std::size_t k = 0; k < 3; ++k) moments[k].add(k < 2 ? factors : squares, weights[k]);
  }
  return moments;
}

// Of degree two or three.
double monomial_count(std::size_t covariates) {
  const auto count = static_cast<double>(covariates);
  return count * (count + 1) * (count + 5) / 6;
}

std::vector<Monomial> ranked_monomials(const Features& z, const Residuals& residuals) {
  const std::vector<ThirdMoments> moments = evidence_moments(z, residuals);
  std::vector<Monomial> monomials;
  for (std::size_t j = 1; j <= z.size(); ++j) {
    const double critical = residuals.critical_value(
        monomial_count(j > kLeading ? z.size() : std::min(z.size(), kLeading)));
    for (std::size_t k = 1; k <= j; ++k) {
      for (std::size_t l = 0; l <= k; ++l) {
        const Evidence sums{{moments[0](j, k, l), moments[1](j, k, l)}, moments[2](j, k, l)};
        monomials.push_back({{j, k, l}, std::max(sums.statistic(0), sums.statistic(1)) - critical});
      }
    }
  }
  std::stable_sort(monomials.begin(), monomials.end(),
                   [](const Monomial& a, const Monomial& b) { return a.margin > b.margin; });
  return monomials;
}

Values evaluate(const Features& z, const Triple& factors) {
  Values product(z[0].size(), 1);
  for (const std::size_t j : factors) {
    for (std::size_t i = 0; j > 0 && i < product.size(); ++i) product[i] *= z[j - 1][i];
  }
  return product;
}

Triple first_with_three_covariates(const std::vector<Monomial>& monomials) {
  for (const Monomial& monomial : monomials) {
    const auto [j, k, l] = monomial.factors;
    if (j > k && k > l && l > 0) return {l - 1, k - 1, j - 1};
  }
  return {};
}

}  // namespace

Products find_products(const Features& z, const Residuals& residuals) {
  const std::vector<Monomial> monomials = ranked_monomials(z, residuals);
  Products found{{}, first_with_three_covariates(monomials)};
  for (const Monomial& monomial : monomials) {
    if (monomial.margin <= 0 || found.features.size() == kMaxProducts) break;
    found.features.push_back(evaluate(z, monomial.factors));
  }
  return found;
}

}  // namespace safepolicy::confounding
