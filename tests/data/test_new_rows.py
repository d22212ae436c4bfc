import numpy as np
import pandas as pd
import pytest

from treelab import Dataset, Learner, TreelabError, read_table
from treelab.core.dataset import Column
from treelab.core.encoding import encode_like
from treelab.data import load_dataset, read_like

MIXED = """size,zone,member,day,answer,y
1.5,10,True,2024-01-31,Yes,3
,9,False,2024-02-01,no,8
2.5,,True,2024-03-05,Yes,8
4,2,False,,,3
"""


def encoded(path, *columns, **options):
    return read_like(path, columns, range(len(columns)), **options).X.tolist()


def test_one_row_is_read_as_the_kinds_of_training(saved):
    columns = [
        Column("code", "categorical", ("007", "7", "A")),
        Column("day", "date"),
        Column("answer", "categorical", ("no", "yes")),
        Column("size"),
    ]
    path = saved("Size;extra;answer;day;code\n1,5;?;YES;1970-01-02;7\n")
    assert encoded(path, *columns) == [[1, 86400, 1, 1.5]]


def test_unseen_missing_and_unneeded_cells(saved):
    columns = [Column("c", "categorical", ("MW", "None")), Column("absent")]
    rows = read_like(saved("c,note\nmW, a \nNone,007\n?,\n,\n"), columns, [0])
    np.testing.assert_array_equal(rows.X[:, 0], [-1, 1, np.nan, np.nan])
    assert rows.cells["note"].to_pylist() == [" a ", "007", "", ""]


def test_a_single_column_is_not_divided(saved):
    town = Column("home town", "categorical", ("Le Mans", "a,b"))
    assert encoded(saved('home town\nLe Mans\n"a,b"\n'), town) == [[0], [1]]


def test_rows_without_a_header_match_a_tree_grown_without_one(saved):
    data = load_dataset(saved("a,c,p\na,d,q\nb,c,p\nb,d,q\n")).dataset
    assert encoded(saved("b,c\n"), *data.columns) == [[1, 0]]
    assert encoded(saved("x1,x0\nc,b\n"), *data.columns) == [[1, 0]]
    assert encoded(saved("1,2\n"), Column("v"), columns=["u", "v"]) == [[2]]


def test_wrong_rows_are_explained(saved):
    with pytest.raises(TreelabError, match=r"line 3: 'big' in column 'size' is not a number"):
        encoded(saved("size,z\n1,a\nbig,b\n"), Column("size"))
    with pytest.raises(TreelabError, match=r"lacks.*Did you mean 'sizes'"):
        encoded(saved("sizes,z\n1,a\n"), Column("size"))


@pytest.mark.parametrize("read", [read_table, lambda path: pd.read_csv(path, parse_dates=["day"])])
def test_files_and_frames_encode_alike_in_both_directions(saved, read):
    path = saved(MIXED)
    frame, every = read(path), np.arange(5)
    from_file = load_dataset(path, categorical=["zone"]).dataset
    np.testing.assert_array_equal(encode_like(frame, from_file.columns, every), from_file.X)
    from_frame = Dataset.from_table(frame.drop(columns="y"), frame["y"], categorical=["zone"])
    rows = read_like(path, from_frame.columns, every, from_frame.target)
    np.testing.assert_array_equal(rows.X, from_frame.X)
    np.testing.assert_array_equal(rows.y, from_frame.y)


def test_a_tree_from_a_file_predicts_its_frame(saved):
    path = saved(MIXED)
    tree = Learner().fit(load_dataset(path).dataset)
    assert tree.predict(read_table(path)).tolist() == [3, 8, 8, 3]


def test_read_table_gives_proper_dtypes(saved):
    dtypes = read_table(saved(MIXED), categorical="zone").dtypes.astype(str).tolist()
    assert dtypes == ["float64", "category", "category", "datetime64[us]", "category", "int64"]
