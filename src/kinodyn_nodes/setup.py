from setuptools import find_packages, setup

PACKAGE = "kinodyn_nodes"

setup(
    name=PACKAGE,
    version="0.1.0",
    packages=find_packages(include=[PACKAGE, f"{PACKAGE}.*"]),
    data_files=[
        ("share/ament_index/resource_index/packages", [f"resource/{PACKAGE}"]),
        (f"share/{PACKAGE}", ["package.xml"]),
    ],
    extras_require={"test": ["pytest"]},
    entry_points={
        "console_scripts": [
            "centroidal_features = kinodyn_nodes.nodes.centroidal_features:main",
            "cone_correction = kinodyn_nodes.nodes.cone_correction:main",
            "force_sensors = kinodyn_nodes.nodes.force_sensors:main",
            "joint_source = kinodyn_nodes.nodes.joint_source:main",
            "lstm_inference = kinodyn_nodes.nodes.lstm_inference:main",
            "marker_source = kinodyn_nodes.nodes.marker_source:main",
            "motion_prediction = kinodyn_nodes.nodes.motion_prediction:main",
            "netft_driver = kinodyn_nodes.nodes.netft_driver:main",
            "pipeline = kinodyn_nodes.nodes.pipeline:main",
            "player = kinodyn_nodes.nodes.player:main",
            "recorder = kinodyn_nodes.nodes.recorder:main",
            "session = kinodyn_nodes.nodes.session:main",
            "tf_source = kinodyn_nodes.nodes.tf_source:main",
            "visualizer = kinodyn_nodes.nodes.visualizer:main",
            "web_viewer = kinodyn_nodes.nodes.web_viewer:main",
            "xsens_driver = kinodyn_nodes.nodes.xsens_driver:main",
            "demo = kinodyn_nodes.demo:main",
        ]
    },
)
