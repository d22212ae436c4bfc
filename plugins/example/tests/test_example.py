from treelab_example import treelab_branchings, treelab_criteria

from treelab import TreeClassifier
from treelab.checks import check


def test_the_plugin_has_none_of_the_usual_mistakes():
    check(*treelab_criteria(), *treelab_branchings())


def test_categories_with_one_majority_share_a_branch():
    X, y = [["ash"], ["beech"], ["fir"], ["pine"]], ["leaves", "leaves", "needles", "needles"]
    model = TreeClassifier(criterion="sine", branching="by_majority").fit(X, y)
    assert model.tree_.split(0).groups == ((0, 1), (2, 3))
